package scan_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/hourgate/hourgate/internal/record/scan"
)

var fuzzedPaths = []string{"a", "a.b", "a.b.c", "b", "a", "c.a", "hostname", "sequence", "dt", "ch_ua", "termination_state"}

// FuzzPick gives one Picker two records, each twice, so that guessed keys are both right and wrong.
func FuzzPick(f *testing.F) {
	seeds := sample(f, 2)
	for _, record := range []string{
		`{"a":{"b":{"c":1}},"a":{"b":2},"c":{"a":[{"a":1}]},"b":-0.5e+3,"padding":"lets the keys be guessed"}`,
		`{"a": {"b": {"c": false}}, "a": 1, "c":  {"a": "\ud83d\u0041"}, "padding": "lets the keys be guessed"}`,
		`{"a.b.c":1,"a.b":{"c":2},"a":{"b.c":3,"b":{"c":4}},"c.a":5,"padding":"lets the keys be guessed"}`,
		`{"a":{"b":{"c":4}},"a.b.c":1,"a.b":{"c":2},"a":{"b.c":3},"c":{"a":null},"c.a":5}`,
		`{"a":{"b":1},"a.b.c":1,"a.b":{"c":2},"a":7}`,
	} {
		seeds = append(seeds, []byte(record))
	}
	for _, c := range accepted {
		seeds = append(seeds, []byte(c.record))
	}
	for i, seed := range seeds {
		f.Add(seed, seeds[(i+1)%len(seeds)])
	}
	f.Fuzz(func(t *testing.T, first, second []byte) {
		picker := scan.NewPicker("", fuzzedPaths)
		for _, record := range [][]byte{first, second, second, first} {
			compareWithDecoder(t, picker, fuzzedPaths, record)
		}
	})
}

func TestDamagedRecordsAgreeWithDecoder(t *testing.T) {
	const damage = "\"\\{}[]:, \n\t\x00\x1f\x7f\xff0-.eu!#"
	random := rand.New(rand.NewPCG(1, 2))
	picker := scan.NewPicker("", fuzzedPaths)
	for _, record := range sample(t, 2000) {
		record[random.IntN(len(record))] = damage[random.IntN(len(damage))]
		compareWithDecoder(t, picker, fuzzedPaths, record)
	}
}

func TestEveryByteAtEveryPlaceInAString(t *testing.T) {
	paths := []string{"a"}
	picker := scan.NewPicker("", paths)
	for c := range 256 {
		for place := range 40 {
			record := []byte(`{"a":"` + strings.Repeat("n", 40) + `"}`)
			record[len(`{"a":"`)+place] = byte(c)
			compareWithDecoder(t, picker, paths, record)
		}
	}
}

// Once their keys are guessed, unwanted members take another way through the Picker.
func TestEveryChangeToAnUnwantedMember(t *testing.T) {
	const sound = `{"x":"","a_key_of_the_longest_guess_32":"\"more\" than sixteen bytes","y":"-","a":"and room for the keys before it"}`
	paths := []string{"a"}
	picker := scan.NewPicker("", paths)
	for place := range len(sound) {
		compareWithDecoder(t, picker, paths, []byte(sound)[:place])
		for c := range 256 {
			record := []byte(sound)
			if _, err := picker.Pick(record); err != nil {
				t.Fatal(err)
			}
			record[place] = byte(c)
			compareWithDecoder(t, picker, paths, record)
		}
	}
}

func TestManyPathsAndLongKeys(t *testing.T) {
	var paths, members []string
	for i := range 300 {
		paths = append(paths, strings.Repeat("k", i%40)+strconv.Itoa(i))
		members = append(members, fmt.Sprintf("%q:%d", paths[i], i))
	}
	picker := scan.NewPicker("", paths)
	for _, skipped := range []int{0, 0, 1} {
		compareWithDecoder(t, picker, paths, []byte("{"+strings.Join(members[skipped:], ",")+"}"))
	}
}

func compareWithDecoder(t *testing.T, picker *scan.Picker, paths []string, record []byte) {
	t.Helper()
	values, err := picker.Pick(record)
	if errors.Is(err, scan.ErrTooDeep) && bytes.Count(record, []byte("["))+bytes.Count(record, []byte("{")) > scan.MaxDepth {
		return
	}
	var members map[string]json.RawMessage
	if isObject := json.Unmarshal(record, &members) == nil && members != nil; isObject != (err == nil) {
		t.Fatalf("%q: got error %v, but the decoder says object = %t", record, err, isObject)
	}
	if err != nil {
		return
	}
	for i, got := range values {
		raw := decodePath(members, paths[i])
		if !bytes.Equal(got.Raw, raw) || got.Kind != kindOf(raw) {
			t.Fatalf("%q at %s: got %q of kind %d, want %q", record, paths[i], got.Raw, got.Kind, raw)
		}
		text := string(raw)
		if got.Kind == scan.String {
			if err := json.Unmarshal(raw, &text); err != nil {
				t.Fatal(err)
			}
		}
		// The decoder replaces invalid UTF-8, and so does a conversion to runes.
		if gotText := got.Text(nil); string(bytes.Runes(gotText)) != string([]rune(text)) {
			t.Fatalf("text of %q: got %q, want %q", raw, gotText, text)
		}
		compareWithBigNumbers(t, got, text)
	}

	var scanned scan.Record
	scanner := scan.New(defaultFields, scan.WideRules)
	for range 2 {
		if err := scanner.Scan(record, &scanned); err != nil || scanned.LineBreaks != bytes.ContainsAny(record, "\r\n") {
			t.Fatalf("%q: line breaks %t, error %v", record, scanned.LineBreaks, err)
		}
	}
}

// decodePath tries the shortest first key, then longer ones with dots in them.
func decodePath(members map[string]json.RawMessage, path string) json.RawMessage {
	for i, c := range path {
		var inner map[string]json.RawMessage
		if c == '.' && json.Unmarshal(members[path[:i]], &inner) == nil {
			if found := decodePath(inner, path[i+1:]); found != nil {
				return found
			}
		}
	}
	return members[path]
}

func kindOf(raw []byte) scan.Kind {
	if len(raw) == 0 {
		return scan.Absent
	}
	kinds := map[byte]scan.Kind{'n': scan.Null, '"': scan.String, 't': scan.Bool, 'f': scan.Bool, '{': scan.Object, '[': scan.Array}
	if kind, ok := kinds[raw[0]]; ok {
		return kind
	}
	return scan.Number
}
