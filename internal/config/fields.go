package config

import (
	"fmt"
	"regexp"
	"time"
	_ "time/tzdata" // A container may have no zone files.
)

// Fields names the keys of a record that hourgate reads. An empty name means that the records have no such
// key.
type Fields struct {
	Time     string `yaml:"time" json:"time"`
	Host     string `yaml:"host" json:"host" null:"none"`
	Process  string `yaml:"process" json:"process" null:"none"`
	Sequence string `yaml:"sequence" json:"sequence" null:"none"`
	// ID lets refine drop a record that was sent twice, though it has no number.
	ID string `yaml:"id" json:"id,omitempty" null:"none"`
	// Root is the member of the message that is the record. The other paths start there.
	Root string `yaml:"root" json:"root,omitempty" null:"none"`
}

// Format is all that it takes to read a source's records.
type Format struct {
	Fields
	// TimeZone is that of the times that name none. Empty means UTC.
	TimeZone string `json:"time_zone,omitempty"`
}

// Format returns how the source's records are read.
func (s *Source) Format() Format {
	if s.TimeZone == time.UTC.String() {
		return Format{Fields: s.Fields}
	}
	return Format{Fields: s.Fields, TimeZone: s.TimeZone}
}

// Zone returns the time zone, which must be one that validation has accepted.
func (f Format) Zone() *time.Location {
	zone, err := time.LoadLocation(f.TimeZone)
	if err != nil {
		panic(fmt.Sprintf("time_zone was not validated: %v", err))
	}
	return zone
}

// Continues checks that a source that began with the format first can go on with f. Its error names the key
// that must not change.
func (f Format) Continues(first Format) error {
	for _, c := range []struct {
		key, was, is string
		mayBeNull    bool
	}{
		{"fields.time", first.Time, f.Time, false},
		{"fields.host", first.Host, f.Host, true},
		// A process id only tells one run of numbers from another.
		{"fields.process", first.Process, f.Process, f.Sequence == ""},
		{"fields.sequence", first.Sequence, f.Sequence, true},
		{"fields.root", first.Root, f.Root, false},
		{"time_zone", first.Zone().String(), f.Zone().String(), false},
	} {
		if c.is != c.was && (c.is != "" || !c.mayBeNull) {
			return fmt.Errorf("it was started with %s %s, and its data would not match %s: restore %[1]s, or give the source a new name and path",
				c.key, quotedOrNull(c.was), quotedOrNull(c.is))
		}
	}
	return nil
}

func quotedOrNull(path string) string {
	if path == "" {
		return "null"
	}
	return fmt.Sprintf("%q", path)
}

var fieldPath = regexp.MustCompile(`^[^.]+(\.[^.]+)*$`)

func (v *validator) format(at key, s *Source) {
	for name, path := range each[string](s.Fields) {
		v.require(fieldPath.MatchString(path) || name != "time" && path == "", at.child("fields."+name),
			"must be a key, or keys joined by dots, not %.80q", path)
	}
	_, err := time.LoadLocation(s.TimeZone)
	// The zone "Local" would differ between machines, and an abbreviation such as EST ignores daylight saving
	// time.
	v.require(err == nil && regionalZone.MatchString(s.TimeZone), at.child("time_zone"),
		"must be UTC, or a zone of the tz database with a slash in its name, such as America/New_York or Etc/GMT+5, not %.80q", s.TimeZone)
}

var regionalZone = regexp.MustCompile(`^(UTC|[A-Z].*/[A-Z].*)$`)
