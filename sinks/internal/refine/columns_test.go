package refine

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
)

// tableOf takes columns written as NAME:TYPE or NAME:TYPE:FROM.
func tableOf(columns ...string) (t config.Table) {
	for _, c := range columns {
		parts := append(strings.Split(c, ":"), "")
		t.Columns = append(t.Columns, config.Column{Name: parts[0], Type: parts[1], From: parts[2]})
	}
	return t
}

func refineAll(t *testing.T, job Job) ([]object, Result) {
	t.Helper()
	result, err := Run(t.Context(), job)
	check(t, err)
	rows, _ := refined(t, job)
	return rows, result
}

func TestEachTypeOfColumn(t *testing.T) {
	base, properties := databases(t)
	for _, c := range []struct {
		kind, value string
		want        any // For a map, some of its entries.
		odd         int64
	}{
		{"string", `"a\/\u00e9"`, "a/é", 0},
		{"string", `200.0`, "200", 0},
		{"string", `"200.0"`, "200.0", 0},
		{"string", `0.50`, "0.50", 0},
		{"string", `"-"`, "-", 0},
		{"bigint", `1.2e+06`, int64(1200000), 0},
		{"bigint", `"-9223372036854775808"`, int64(-1 << 63), 0},
		{"bigint", `1.5`, nil, 1},
		{"bigint", `"-"`, nil, 1},
		{"bigint", `null`, nil, 0},
		{"double", `"0.004"`, 0.004, 0},
		{"double", `"0.004, 0.010"`, nil, 1},
		{"double", `1e999`, nil, 1},
		{"double", `"1_000"`, nil, 1},
		{"double", `"0x1p4"`, nil, 1},
		{"pairs", `{"a":1}`, nil, 1},
		{"timestamp", `"20260301"`, nil, 1},
		{"timestamp", `20260301140000123`, nil, 1},
		{"timestamp", `0.004`, nil, 1},
		{"boolean", `"TRUE"`, true, 0},
		{"boolean", `0`, false, 0},
		{"boolean", `"on"`, nil, 1},
		{"timestamp", `"2026-03-01T15:00:00.1234567+01:00"`, start.Add(123456 * time.Microsecond), 0},
		{"timestamp", `"2031-03-01T14:00:00Z"`, start.AddDate(5, 0, 0), 0},
		{"timestamp", `"0001-01-01T00:00:00Z"`, nil, 1},
		{"timestamp", `0`, nil, 1},
		{"json", `{"a": [1.0, "\/"]}`, `{"a": [1.0, "\/"]}`, 0},
		{"json", `"a"`, `"a"`, 0},
		{"pairs", `"a=1;b;a=2"`, object{"a": "2", "b": nil}, 0},
		{"pairs", `"-"`, nil, 0},
		{"pairs", `"` + strings.Repeat(";", 1024) + `"`, nil, 1},
		{"user_agent", `"Firefox/140.0"`, object{"browser_family": "Firefox", "browser_major": "140"}, 0},
		{"user_agent", `null`, object{"browser_family": "Other"}, 0},
		{"geo", `"192.0.2.1:55220"`, object{"city": "Bergen"}, 0},
		{"geo", `"[2001:db8::1]:443"`, object{"continent": "Asia"}, 0},
		{"geo", `"10.0.0.1"`, object{"city": "Unknown"}, 0},
		{"geo", `"localhost"`, object{"city": "Unknown"}, 1},
		{"isp", `"192.0.2.1"`, object{"isp": "Line"}, 0},
		{"isp", `null`, object{"isp": "Unknown"}, 0},
	} {
		job := newJob(t, 1, `{"v":`+c.value+`}`)
		job.Table, job.Base, job.Properties = tableOf("v:"+c.kind), base, properties
		rows, result := refineAll(t, job)
		got := rows[0]["v"]
		if wanted, isMap := c.want.(object); isMap && got != nil {
			some := object{}
			for key := range wanted {
				some[key] = got.(object)[key]
			}
			got = some
		}
		if !reflect.DeepEqual(got, c.want) || result.Odd != c.odd {
			t.Errorf("%s of %.80s is %#v with %d odd, want %#v with %d", c.kind, c.value, got, result.Odd, c.want, c.odd)
		}
	}
}

func TestRestHoldsWhatNoColumnReads(t *testing.T) {
	for record, want := range map[string]string{
		`{"a":1,"sequence":7,"z":null}`:        `{"sequence":7,"z":null}`,
		`{ "\u0061" : 1 , "b" : { "c" : 2 } }`: `{}`,
		`{"b":{"c":2,"d":[3]},"a":0,"a":1}`:    `{"b":{"d":[3]}}`,
		`{"b.c":2,"b":{}}`:                     `{"b":{}}`,
		`{"b.c":2,"b":{"c":3}}`:                `{"b.c":2}`,
		`{"b":"c"}`:                            `{"b":"c"}`,
	} {
		job := newJob(t, 1, `{"schema":1,"payload":`+record+`}`)
		job.Fields.Root, job.Table = "payload", tableOf("rest:rest", "a:bigint", "c:bigint:b.c")
		if rows, _ := refineAll(t, job); rows[0]["rest"] != want {
			t.Errorf("the rest of %s is %s, want %s", record, rows[0]["rest"], want)
		}
	}
}

func TestWikimediasColumnsFollowTheFieldsAndTakeMore(t *testing.T) {
	job := newJob(t, 1, `{"at":1772373600.5,"node":{"name":"a"},"pid":18.0,"lc":12.0,"sequence":5,"http_status":200.0,"response_size":1.2e+06,"ta":60,"x":1}`)
	job.Fields.Fields = config.Fields{Time: "at", Host: "node.name", Process: "pid", Sequence: "lc"}
	job.Table = tableOf("took:bigint:ta", "exact:timestamp:at", "rest:rest")
	job.Table.Base = config.Webrequest
	rows, _ := refineAll(t, job)
	for name, want := range (object{
		"hostname": "a", "server_pid": "18", "sequence": int64(12), "dt": "1772373600.5", "ts": start, "http_status": "200",
		"response_size": int64(1200000), "took": int64(60), "exact": start.Add(time.Second / 2), "rest": `{"sequence":5,"x":1}`,
	}) {
		if rows[0][name] != want {
			t.Errorf("%s is %#v, want %#v", name, rows[0][name], want)
		}
	}
	if len(rows[0]) != 57 {
		t.Errorf("%d columns", len(rows[0]))
	}
}

func TestTheRecordsOwnTime(t *testing.T) {
	repeated := time.Date(2026, 11, 1, 5, 0, 0, 0, time.UTC) // New York's clocks show 01:00 now, and an hour later.
	for _, c := range []struct {
		hour time.Time
		dt   string
		want any
	}{
		{start, `"01/Mar/2026:09:00:00.250"`, start},
		{start, `"20260301090000"`, start},
		{start, `1772373600000000123`, start},
		{start, `"Sun, 01 Mar 2026 14:00:00 GMT"`, start},
		{start, `"2026-03-01T17:00:00Z"`, start.Add(3 * time.Hour)},
		{start, `"2612-01-11T11:45:41Z"`, nil},
		{start, `"1970-01-01T00:00:05Z"`, nil},
		{start, `"0001-01-01T00:00:00Z"`, nil},
		{repeated, `"2026-11-01 01:00:00"`, repeated},
		{repeated, `"2026-11-01 01:59:59"`, repeated.Add(time.Hour - time.Second)},
		{repeated.Add(time.Hour), `"2026-11-01 01:00:00"`, repeated.Add(time.Hour)},
	} {
		job := newJob(t, 1, `{"dt":`+c.dt+`}`)
		job.Manifest.Hour, job.Fields.TimeZone = hour.Of(c.hour), "America/New_York"
		if rows, result := refineAll(t, job); rows[0]["ts"] != c.want || (result.Odd == 1) != (c.want == nil) {
			t.Errorf("%s in the hour %v is %v with %d odd, want %v", c.dt, c.hour, rows[0]["ts"], result.Odd, c.want)
		}
	}
}

func TestAnAddressIsLookedUpWithoutItsPort(t *testing.T) {
	expect(t, nil, "", slices.Concat(
		where("ip_provenance", "wikimedia", each("ip", "10.64.0.5:55220", "[2620:0:860::1]:443", "[2620:0:860::1]", "2620:0:860::1:443", "[::ffff:10.0.0.1]:1")...),
		where("ip_provenance", "internet", each("ip", "10.64.0.5:", "10.64.0.5:http", "[2620:0:860::1", "[2620:0:860::1]443", "10.64.0.5:1:2")...),
		where("client_ip", "10.64.0.5:55220", each("ip", "10.64.0.5:55220")...),
	)...)
}

func TestAnotherImportersLinesMayHaveAPrefix(t *testing.T) {
	var lines []string
	for i, prefix := range []string{"\ufeff", "\x00\x00\x00\x00\x07", "\x00\x00\x00\x00\x20", ""} {
		lines = append(lines, fmt.Sprintf(`%s{"sequence":%d}`, prefix, i))
	}
	if _, result := refineAll(t, follow(t, newJob(t, 0), 4, lines)); result.Rows != 4 || result.Malformed != 0 {
		t.Errorf("%+v", result.Counts)
	}
}
