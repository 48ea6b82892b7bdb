package replay

import (
	"fmt"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/scan"
)

// fieldSearch finds the fields that no record has. The checks only count such records, and a
// first-time user needs to hear which key was looked for.
type fieldSearch struct {
	fields                       config.Fields
	scanner                      *scan.Scanner
	object, time, host, sequence bool
}

func newFieldSearch(f config.Fields) *fieldSearch {
	return &fieldSearch{fields: f, scanner: scan.New(scan.Fields(f))}
}

func (s *fieldSearch) look(line []byte) {
	if s.time && s.host && s.sequence {
		return
	}
	var record scan.Record
	if s.scanner.Scan(line, &record) == nil {
		s.object = true
		s.time = s.time || record.HasTime
		s.host = s.host || len(record.Host) > 0
		s.sequence = s.sequence || record.HasSequence
	}
}

func (s *fieldSearch) warnings() (warnings []string) {
	if !s.object {
		return []string{"no line is a JSON object: replay reads one whole object a line, not an array, indented JSON or CSV"}
	}
	note := func(found bool, what, setting, key string) {
		if !found {
			warnings = append(warnings, fmt.Sprintf(
				"no record has %s in %q: if yours have another key, set the source's fields.%s and give --config", what, key, setting))
		}
	}
	note(s.time, "a readable time", "time", s.fields.Time)
	note(s.host, "a host name", "host", s.fields.Host)
	note(s.sequence, "a sequence number", "sequence", s.fields.Sequence)
	return warnings
}
