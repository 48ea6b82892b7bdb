package scan_test

import (
	"bytes"
	"maps"
	"strconv"
	"testing"
	"time"

	"github.com/hourgate/hourgate/internal/record/scan"
)

const unreadable = -1 << 63

// times maps JSON values to their Unix seconds.
var times = map[string]int64{
	`"2026-03-01T14:00:00Z"`:              twoPM,
	`"2026-03-01T14:00:00"`:               twoPM,
	`"2026-03-01 14:00:00"`:               twoPM,
	`"2026-03-01t14:00:00z"`:              twoPM,
	`"2026-03-01T14:00Z"`:                 twoPM,
	`"20260301T140000Z"`:                  twoPM,
	`"2026-03-01T14:00:00.999999999999Z"`: twoPM,
	`"2026-03-01 14:00:00,123"`:           twoPM,
	`"2026-03-01 14:00:00 UTC"`:           twoPM,
	`"2026-03-01T15:00:00+01"`:            twoPM,
	`"2026-03-01T15:00:00\u002B01:00"`:    twoPM,
	`"2026-03-01T19:30:00+0530"`:          twoPM,
	`"2026-03-01 06:00:00.5 -08:00"`:      twoPM,
	`"2026-03-02T03:00:00+13:00"`:         twoPM,
	`"2026-03-01T13:59:60Z"`:              twoPM - 1,
	`"[01/Mar/2026:14:00:00 +0000]"`:      twoPM,
	`"01/Mar/2026:09:00:00 -0500"`:        twoPM,
	`"01\/Mar\/2026:14:00:00.123"`:        twoPM,
	`1772373600`:                          twoPM,
	`1772373600.999`:                      twoPM,
	`1772373600999`:                       twoPM,
	`"1772373600"`:                        twoPM,
	`"1772373600999"`:                     twoPM,
	`1.7723736E9`:                         twoPM,
	`1.772373600999e+12`:                  twoPM,
	`0`:                                   0,
	`"2000-02-29T00:00:00Z"`:              951782400,
	`"0001-01-01T00:00:00Z"`:              -62135596800,
	`"9999-12-31T23:59:59Z"`:              253402300799,

	`"-"`: unreadable, `""`: unreadable, `null`: unreadable, `true`: unreadable, `[]`: unreadable, `{}`: unreadable,
	`-1`: unreadable, `99999999999999999999`: unreadable, `1e999`: unreadable,
	`"2026-03-01"`:                 unreadable,
	`"2026-02-29T00:00:00Z"`:       unreadable,
	`"2100-02-29T00:00:00Z"`:       unreadable,
	`"2026-04-31T00:00:00Z"`:       unreadable,
	`"2026-13-01T00:00:00Z"`:       unreadable,
	`"2026-03-00T00:00:00Z"`:       unreadable,
	`"2026-03-01T24:00:00Z"`:       unreadable,
	`"2026-03-01T14:60:00Z"`:       unreadable,
	`"2026-03-01T14:00:00."`:       unreadable,
	`"2026-03-01T14:00:00+1"`:      unreadable,
	`"2026-03-01T14:00:00+24:00"`:  unreadable,
	`"2026-03-01 14:00:00 CET"`:    unreadable,
	`"2026-03-01T14:00:00Z!"`:      unreadable,
	`"0000-12-31T00:00:00Z"`:       unreadable,
	`"9999-12-31T23:59:59-01:00"`:  unreadable,
	`"01/Foo/2026:14:00:00 +0000"`: unreadable,
	`"[01/Mar/2026:14:00:00"`:      unreadable,
}

// wideTimes are the spellings that came with scan.WideRules.
var wideTimes = map[string]int64{
	`1772373600000000`:                           twoPM,
	`1772373600999999999`:                        twoPM,
	`"1772373600000000000"`:                      twoPM,
	`1.7723736e18`:                               twoPM,
	`"20260301140000"`:                           twoPM,
	`20260301140000`:                             twoPM,
	`"2026-03-01 14:00:00 +0000 UTC"`:            twoPM,
	`"2026-03-01 15:00:00.5 +0100 CET m=+0.25"`:  twoPM,
	`"2026-03-01 22:00:00 +0800 +08"`:            twoPM,
	`"2026-03-01T14:00:00GMT"`:                   twoPM,
	`"2026-03-01 15:00:00 GMT+0100"`:             twoPM,
	`"2026-03-01T14:00:00Z[UTC]"`:                twoPM,
	`"2026-03-01T22:00:00+08:00[Asia/Shanghai]"`: twoPM,
	`"2026/03/01 14:00:00"`:                      twoPM,
	`"Sun, 01 Mar 2026 14:00:00 GMT"`:            twoPM,
	`"1 Mar 2026 09:00:00 -0500"`:                twoPM,
	`"01/MAR/2026 14:00:00"`:                     twoPM,

	`"20261301140000"`:                     unreadable,
	`"03/01/2026 14:00:00"`:                unreadable,
	`"Sun, 01 Mar 2026 14:00:00 IST"`:      unreadable,
	`"2026-03-01 02:00:00 PM"`:             unreadable,
	`"2026-03-01 02:00:00 +0000 PM"`:       unreadable,
	`"2026-03-01T22:00:00[Asia/Shanghai]"`: unreadable,
	`"2026-03-01T15:00:00Z+01"`:            unreadable,
}

func TestTimesKeepTheirMicroseconds(t *testing.T) {
	for _, text := range []string{
		"2026-03-01T14:00:00.1234569Z", "01/Mar/2026:14:00:00,123456", "1772373600.123456", "1772373600123.456", "1772373600123456", "1772373600123456789",
	} {
		if got, ok := quoted(text).Time(time.UTC); !ok || got.UnixMicro() != twoPM*1e6+123456 {
			t.Errorf("%s: got %+v, %t", text, got, ok)
		}
	}
}

// A log that is written in local time is read back right all year, given a neighbouring record or the hour.
func TestLocalTimesThroughAYear(t *testing.T) {
	for _, name := range []string{"America/New_York", "Europe/Dublin", "Australia/Sydney", "Asia/Kathmandu"} {
		zone, err := time.LoadLocation(name)
		if err != nil {
			t.Fatal(err)
		}
		for second := int64(twoPM); second < twoPM+366*24*3600; second += 599 {
			text := time.Unix(second, 0).In(zone).Format(time.DateTime)
			m, ok := quoted(text).Time(zone)
			if !ok || m.Near(second-599).Second != second || m.Near(second+599).Second != second || m.InHour(second/3600*3600).Second != second {
				t.Fatalf("%s in %s: got %+v, want %d", text, name, m, second)
			}
		}
		if m, _ := quoted("2026-03-01T14:00:00Z").Time(zone); m.Second != twoPM {
			t.Errorf("%s changed a time that names its own zone", name)
		}
	}
}

func TestTimes(t *testing.T) {
	picker := scan.NewPicker("", []string{"dt"})
	earlier, all := scan.New(defaultFields, scan.WideRules-1), maps.Clone(times)
	maps.Copy(all, wideTimes)
	for value, want := range all {
		values, err := picker.Pick([]byte(`{"dt":` + value + `}`))
		if err != nil {
			t.Fatalf("%s: %v", value, err)
		}
		moment, ok := values[0].Time(time.UTC)
		got := moment.Second
		if !ok {
			got = unreadable
		}
		var record scan.Record
		_ = earlier.Scan([]byte(`{"dt":`+value+`}`), &record)
		if _, wide := wideTimes[value]; record.HasTime != (ok && !wide) {
			t.Errorf("%s: read by the earlier rules: %t", value, record.HasTime)
		}
		if got != want {
			t.Errorf("%s: got %d, want %d", value, got, want)
		}
	}
}

var layouts = []string{
	time.RFC3339, time.RFC3339Nano, "2006-01-02T15:04:05Z0700", "2006-01-02 15:04:05.000 -07:00", "20060102T150405Z0700",
	"[02/Jan/2006:15:04:05 -0700]", "02/Jan/2006:15:04:05 -0700", "2006-01-02T15:04:05", time.DateTime,
}

func readTime(text string) (int64, bool) {
	m, ok := quoted(text).Time(time.UTC)
	return m.Second, ok
}

func quoted(text string) scan.Value {
	return scan.Value{Kind: scan.String, Raw: []byte(`"` + text + `"`)}
}

// FuzzTime damages one byte of a formatted time. If the text keeps its shape, package time is the judge.
func FuzzTime(f *testing.F) {
	for i := range 500 {
		f.Add(int64(i)*631_139_041-62135596800, int16(i*15), uint8(i), uint8(i/3), byte('0'+i%11))
	}
	f.Fuzz(func(t *testing.T, second int64, zoneMinutes int16, form, place, damage byte) {
		layout := layouts[int(form)%len(layouts)]
		zone := time.FixedZone("", int(zoneMinutes)%(24*60)*60)
		text := []byte(time.Unix(second%253402300800, 5e8).In(zone).Format(layout))
		if _, err := time.Parse(layout, string(text)); err != nil || damage == '\\' {
			return
		}
		i := int(place) % len(text)
		if !isDigit(text[i]) || !isDigit(damage) {
			readTime(string(text[:i]) + string(damage) + string(text[i+1:])) // Must not panic.
			damage = text[i]
		}
		text[i] = damage

		got, ok := readTime(string(text))
		want, err := time.Parse(layout, string(text))
		_, offset := want.Zone()
		switch year := want.UTC().Year(); {
		case err == nil && year >= 1 && year <= 9999 && ok:
			if got != want.Unix() {
				t.Fatalf("%s: got %d, want %d", text, got, want.Unix())
			}
		case err == nil && year >= 1 && year <= 9999:
			// Package time lets a zone have 24 hours or 60 minutes.
			if max(offset, -offset) < 24*3600 && !bytes.HasSuffix(bytes.TrimSuffix(text, []byte("]")), []byte("60")) {
				t.Fatalf("%s is refused", text)
			}
		case ok && (damage != '6' && damage != '0' || time.Unix(got, 0).Second() != 59): // All but a leap second.
			t.Fatalf("%s is read as %d; package time says %v, %v", text, got, want, err)
		}
	})
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func TestEveryDayAsUnixAndISOTime(t *testing.T) {
	for day := time.Date(1974, 1, 1, 23, 59, 59, 999e6, time.UTC); day.Year() < 2105; day = day.AddDate(0, 0, 1) {
		for _, text := range []string{
			strconv.FormatInt(day.Unix(), 10), strconv.FormatInt(day.UnixMilli(), 10), day.Format(time.RFC3339),
		} {
			if got, ok := readTime(text); !ok || got != day.Unix() {
				t.Fatalf("%s: got %d, %t; want %d", text, got, ok, day.Unix())
			}
		}
	}
}
