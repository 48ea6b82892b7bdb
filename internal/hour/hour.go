// Package hour names UTC hours.
package hour

import (
	"fmt"
	"time"
)

// Hour counts whole UTC hours since the Unix epoch.
type Hour int64

// Week is the distance between an hour and its baseline.
const Week Hour = 7 * 24

const spelling = "2006-01-02T15"

// Of returns the hour that holds t.
func Of(t time.Time) Hour { return OfUnix(t.Unix()) }

// OfUnix returns the hour that holds a Unix second.
func OfUnix(second int64) Hour {
	if second < 0 {
		second -= 3599
	}
	return Hour(second / 3600)
}

// In returns how many whole hours fit in d.
func In(d time.Duration) Hour { return Hour(d / time.Hour) }

// Start is the hour's first Unix second.
func (h Hour) Start() int64 { return int64(h) * 3600 }

// End is the first Unix second after the hour.
func (h Hour) End() int64 { return (h + 1).Start() }

// Time is the hour's start, in UTC.
func (h Hour) Time() time.Time { return time.Unix(h.Start(), 0).UTC() }

func (h Hour) String() string { return h.Time().Format(spelling) }

// MarshalText spells the hour as String does.
func (h Hour) MarshalText() ([]byte, error) { return []byte(h.String()), nil }

// UnmarshalText reads what Parse reads.
func (h *Hour) UnmarshalText(text []byte) (err error) {
	*h, err = Parse(string(text))
	return err
}

// Parse reads 2026-03-01T14, RFC 3339 or 2026-03-01 14:00, as the hour that holds that time.
// Without a zone it is UTC.
func Parse(text string) (Hour, error) {
	t, err := ParseTime(text)
	if err != nil {
		return 0, err
	}
	return Of(t), nil
}

// ParseTime reads what Parse reads, and keeps the minutes and seconds.
func ParseTime(text string) (time.Time, error) {
	for _, layout := range []string{
		spelling, time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04", "2006-01-02T15:04:05",
		"2006-01-02 15", "2006-01-02 15:04", time.DateTime, "2006-01-02 15:04:05Z07:00",
	} {
		if t, err := time.Parse(layout, text); err == nil {
			return t.UTC(), nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is not an hour: write it as 2026-03-01T14 (UTC)", text)
}
