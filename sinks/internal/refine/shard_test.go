package refine

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/hourgate/hourgate/internal/wire"
)

func TestSharesTakeEveryFileOnce(t *testing.T) {
	for want, records := range map[string][]int64{"[0]": nil, "[2]": {4, 6}, "[1 1 2]": {4, 50, 9, 1}} {
		var files []wire.File
		for _, n := range records {
			files = append(files, wire.File{Records: n})
		}
		var sizes []int
		for _, share := range Shares(files, 10) {
			sizes = append(sizes, len(share))
		}
		if fmt.Sprint(sizes) != want {
			t.Errorf("files of %v records make shares of %v files, want %s", records, sizes, want)
		}
	}
}

func TestAShareDropsTheRowsThatItIsTold(t *testing.T) {
	share := newJob(t, 2, `{"sequence":1}`, `{"sequence":2}`, `{"sequence":3}`, `{ "sequence": 1 }`)
	var printed bytes.Buffer
	check(t, Fingerprints(t.Context(), share, &printed))
	entries := slices.Collect(slices.Chunk(printed.Bytes(), entryBytes))
	if len(entries) != 4 || !bytes.Equal(entries[0][:16], entries[3][:16]) || bytes.Equal(entries[0][:16], entries[1][:16]) {
		t.Fatalf("of four rows, only the first and last are equal, but the entries are %x", entries)
	}
	result, err := RunShare(t.Context(), share, bytes.NewReader(entries[3][16:]))
	check(t, err)
	if result.Rows != 3 || result.Duplicates != 1 {
		t.Errorf("got %+v, want three rows and a duplicate", result)
	}
}
