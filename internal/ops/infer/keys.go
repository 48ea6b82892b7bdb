package infer

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"time"

	"github.com/hourgate/hourgate/internal/record/scan"
)

// key counts the kinds of value that one path has in the sample.
type key struct {
	path    string
	present int // Records that have it, even as null.
	filled  int // Those in which it is not null, "" or "-". The other counts are of these.
	varies  bool
	first   []byte

	texts, booleans, containers int
	embedded                    int // Texts that hold a JSON object.
	numbers                     int // Bare or quoted.
	digitsOnly                  int // Numbers with no fraction or exponent.
	whole                       int // Numbers that fit a bigint, however they are written.
	times, zoneless             int
	firstSecond                 int64 // Of the first time.
}

// Other numbers can be read as Unix times too, but few fall in these years.
var (
	earliestTime = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC).Unix()
	latestTime   = time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC).Unix()
)

var (
	jsonNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$`)
	notUTC     = time.FixedZone("", 3600)
)

// countValues fills s.keys with the kinds of value that each path has in the sample.
func (s *sample) countValues(paths []string) {
	for _, path := range paths {
		s.keys = append(s.keys, &key{path: path})
	}
	s.each(paths, func(_ []byte, values []scan.Value) {
		for i, v := range values {
			s.keys[i].add(v)
		}
	})
	// A key that is not valid UTF-8 has no spelling that finds it.
	s.keys = slices.DeleteFunc(s.keys, func(k *key) bool { return k.present == 0 })
}

// textOf returns nothing for the ways in which logs say that there is no value.
func textOf(v scan.Value) []byte {
	if text := v.Text(nil); v.Kind != scan.Null && string(text) != "-" {
		return text
	}
	return nil
}

func (k *key) add(v scan.Value) {
	if v.Kind == scan.Absent {
		return
	}
	k.present++
	text := textOf(v)
	if len(text) == 0 {
		return
	}
	if k.filled++; k.first == nil {
		k.first = text
	}
	k.varies = k.varies || !bytes.Equal(text, k.first)
	switch v.Kind {
	case scan.Bool:
		k.booleans++
		return
	case scan.Object, scan.Array:
		k.containers++
		return
	case scan.String:
		if k.texts++; text[0] == '{' && json.Valid(text) {
			k.embedded++
		}
	}
	if jsonNumber.Match(text) {
		if k.numbers++; !bytes.ContainsAny(text, ".eE") {
			k.digitsOnly++
		}
		if _, ok := v.Int64(); ok {
			k.whole++
		}
	}
	if m, ok := v.Time(time.UTC); ok && m.Second >= earliestTime && m.Second < latestTime {
		if k.times++; k.times == 1 {
			k.firstSecond = m.Second
		}
		if elsewhere, _ := v.Time(notUTC); elsewhere != m {
			k.zoneless++
		}
	}
}
