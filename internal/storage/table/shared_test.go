package table

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestASharedMapGivesTheSamePages(t *testing.T) {
	maps := []SharedMap{
		Share(nil),
		Share([]Entry{{Key: []byte("a"), Null: true}, {Key: []byte("b"), Value: []byte("1")}}),
		Share([]Entry{{Key: []byte("\xfe"), Value: []byte("1")}, {Key: []byte("\xff"), Value: []byte("2")}}),
		Share([]Entry{{Key: []byte("\xfe"), Value: []byte("\xff")}}),
	}
	for i := range 400 { // Enough text to fill the values' dictionary.
		entries := make([]Entry, 1+i%(maxSharedEntries+2))
		for j := range entries {
			entries[j] = Entry{Key: fmt.Append(nil, j), Value: fmt.Append(nil, i, j, strings.Repeat("x", 700))}
		}
		maps = append(maps, Share(entries))
	}
	write := func(dictionary bool, add func(*Writer, SharedMap)) []byte {
		var out bytes.Buffer
		w, random := NewWriter(&out, []Field{{Name: "m", Type: StringMap, Dictionary: dictionary}}), rand.New(rand.NewPCG(1, 2))
		for row := range 4000 {
			add(w, maps[random.IntN(min(5+row/4, len(maps)))])
			if err := w.EndRow(); err != nil {
				t.Fatal(err)
			}
			if slices.Contains([]int{191, 511, 3007}, row) {
				if err := w.endGroup(); err != nil {
					t.Fatal(err)
				}
			}
		}
		if err := w.Close(); err != nil {
			t.Fatal(err)
		}
		// The footer is left out, since Arrow lists a chunk's encodings in no fixed order.
		file := out.Bytes()
		end := len(file) - len(magic) - 4
		return file[:end-int(binary.LittleEndian.Uint32(file[end:]))]
	}
	for _, dictionary := range []bool{true, false} {
		shared := write(dictionary, func(w *Writer, m SharedMap) { w.SharedMap(0, m) })
		if !bytes.Equal(shared, write(dictionary, func(w *Writer, m SharedMap) { w.Map(0, m.entries) })) {
			t.Errorf("the pages differ, with dictionary %t", dictionary)
		}
	}
}
