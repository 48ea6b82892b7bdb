package scan_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/record/scan"
)

var defaultFields = config.Format{Fields: config.DefaultSource("").Fields}

const twoPM = 1772373600 // 2026-03-01T14:00:00Z

func nested(depth int) string {
	return `{"a":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}"
}

var accepted = map[string]struct {
	record string
	want   scan.Record
}{
	"haproxykafka": {
		`{"hostname":"cp1","server_pid":"41","sequence":7,"dt":"2026-03-01T14:00:00Z","http_method":"GET"}`,
		scan.Record{Host: []byte("cp1"), Process: []byte("41"), Sequence: 7, HasSequence: true, Time: scan.Moment{Second: twoPM}, HasTime: true},
	},
	"varnishkafka": {
		`{"hostname":"cp1","sequence":0,"dt":"2026-03-01T14:00:00","time_firstbyte":null}`,
		scan.Record{Host: []byte("cp1"), HasSequence: true, Time: scan.Moment{Second: twoPM}, HasTime: true},
	},
	"byte order mark":         {"\ufeff{\"hostname\":\"a\"}", scan.Record{Host: []byte("a")}},
	"registry prefix":         {"\x00\x00\x00\r\n{\"hostname\":\"a\"}", scan.Record{Host: []byte("a")}},
	"float for a number":      {`{"sequence":12.0}`, scan.Record{Sequence: 12, HasSequence: true}},
	"number with an exponent": {`{"sequence":1.2e+06}`, scan.Record{Sequence: 1200000, HasSequence: true}},
	"no keys":                 {`{}`, scan.Record{}},
	"nulls":                   {`{"hostname":null,"server_pid":null,"sequence":null,"dt":null}`, scan.Record{}},
	"no time":                 {`{"dt":"-","sequence":3}`, scan.Record{Sequence: 3, HasSequence: true}},
	"numeric process":         {`{"server_pid":41}`, scan.Record{Process: []byte("41")}},
	"quoted number":           {`{"sequence":"12"}`, scan.Record{Sequence: 12, HasSequence: true}},
	"beyond a float":          {`{"sequence":9007199254740993}`, scan.Record{Sequence: 1<<53 + 1, HasSequence: true}},
	"largest number":          {`{"sequence":18446744073709551615}`, scan.Record{Sequence: 1<<64 - 1, HasSequence: true}},
	"number too large":        {`{"sequence":18446744073709551616}`, scan.Record{}},
	"negative number":         {`{"sequence":-1}`, scan.Record{}},
	"fractional number":       {`{"sequence":1.5}`, scan.Record{}},
	"dash for a number":       {`{"sequence":"-"}`, scan.Record{}},
	"empty number":            {`{"sequence":""}`, scan.Record{}},
	"bad request at 0":        {`{"http_method":"<BADREQ>","sequence":0}`, scan.Record{BadRequest: true}},
	"bad request at 9":        {`{"http_method":"<BADREQ>","sequence":9}`, scan.Record{BadRequest: true, Sequence: 9, HasSequence: true}},
	"escaped bad request":     {`{"http_method":"\u003cBADREQ\u003E"}`, scan.Record{BadRequest: true}},
	"escapes": {
		`{"host\u006eame":"a\/\"\u00e9\ud83d\ude00\ud83d","server_pid":"\t\u0001"}`,
		scan.Record{Host: []byte("a/\"é😀\ufffd"), Process: []byte("\t\x01")},
	},
	"invalid UTF-8":      {"{\"hostname\":\"\xff\x7f\\n\xc3\"}", scan.Record{Host: []byte("\xff\x7f\n\xc3")}},
	"repeated key":       {`{"hostname":"a","hostname":"b"}`, scan.Record{Host: []byte("b")}},
	"key at wrong depth": {`{"a":{"hostname":"x"},"b":[{"hostname":"y"}],"c":"\"hostname\":\"z\""}`, scan.Record{}},
	"spaces":             {` { "hostname" :	"a" , "b" : [ 1 , true ] } `, scan.Record{Host: []byte("a")}},
	"final line end":     {"{}\r\n", scan.Record{LineBreaks: true}},
	"leading line end":   {"\n{}", scan.Record{LineBreaks: true}},
	"break before a key": {"{\"a\":1,\n\"b\":\"long enough for its key to be guessed\"}", scan.Record{LineBreaks: true}},
	"break after a key":  {"{\"a\":\r\"long enough for its key to be guessed\"}", scan.Record{LineBreaks: true}},
	"deepest nesting":    {nested(scan.MaxDepth), scan.Record{}},
}

var refused = map[error][]string{
	scan.ErrEmpty:     {"", " \n", "null", " null\n"},
	scan.ErrNotObject: {"[]", `"text"`, "7", "GET / HTTP/1.1", "\ufeff[]", "\x1b[31ma coloured line"},
	scan.ErrBinary: {
		"\x1f\x8b\x08", "Obj\x01\x04\x16avro.schema", "\x00\x00\x00\x00\x07\x06cp1\x0e", "\x00\x00\x00\x00\x07{\x06cp1", "\n\x03cp1\x10\x07", "{\x00}\x00",
	},
	scan.ErrTooDeep: {nested(scan.MaxDepth + 1), strings.Repeat(`{"a":`, 1000)},
	scan.ErrInvalid: {
		`{`, `{"a"`, `{"a":`, `{"a":"b`, `{"a":"b\`, `{"a":1`, `{"a":1,}`, `{,}`, `{"a" 1}`, `{a:1}`, `{'a':1}`, `{}{}`, "{}\x00",
		`{"a":-}`, `{"a":-nan}`, `{"a":inf}`, `{"a":01}`, `{"a":1.}`, `{"a":.5}`, `{"a":1e}`, `{"a":+1}`, `{"a":tru}`,
		`{"a":[1,]}`, `{"a":[1 2]}`, `{"a":[}`, `{"a":"\x"}`, `{"a":"\u12g4"}`, `{"a":"\303"}`,
		"{\"a\":\"b\nc\"}", "{\"a\":\"a tab\tin a string of some length\"}",
	},
}

func TestAcceptedRecords(t *testing.T) {
	for name, c := range accepted {
		t.Run(name, func(t *testing.T) {
			scanner := scan.New(defaultFields, scan.WideRules)
			got := scan.Record{Host: []byte("stale"), Time: scan.Moment{Second: 1}, HasTime: true, BadRequest: true, LineBreaks: true}
			for range 2 { // The second time, the keys are guessed.
				if err := scanner.Scan([]byte(c.record), &got); err != nil || !reflect.DeepEqual(got, c.want) {
					t.Fatalf("got %+v, %v; want %+v", got, err, c.want)
				}
			}
		})
	}
}

func TestRefusedRecords(t *testing.T) {
	scanner := scan.New(defaultFields, scan.WideRules)
	for want, records := range refused {
		for _, record := range records {
			if err := scanner.Scan([]byte(record), &scan.Record{}); !errors.Is(err, want) {
				t.Errorf("%.40q: got %v, want %v", record, err, want)
			}
		}
	}
}

func TestFieldsDescend(t *testing.T) {
	scanner := scan.New(config.Format{Fields: config.Fields{Time: "meta.dt", Host: "meta.origin.host", Sequence: "meta.dt"}}, scan.WideRules)
	record := `{"":"no process","meta":{"dt":1772373600,"origin":{"host":"a"}},"meta.dt":5}`
	want := scan.Record{Host: []byte("a"), Time: scan.Moment{Second: twoPM}, HasTime: true, Sequence: twoPM, HasSequence: true}
	var got scan.Record
	if err := scanner.Scan([]byte(record), &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}

func TestARootHoldsTheRecord(t *testing.T) {
	format := defaultFields
	format.Root = "event.payload"
	scanner := scan.New(format, scan.WideRules)
	for message, want := range map[string]error{
		"{\"hostname\":\"outer\",\n\"event\":{\"payload\":{\"hostname\":\"a\"}}}": nil,
		"{\"event.payload\":{\n\"hostname\":\"a\"}}":                              nil,
		`{"hostname":"a"}`:           scan.ErrNoRoot,
		`{"event":{"payload":"{}"}}`: scan.ErrNoRoot,
		`{"event":{"payload":{}}`:    scan.ErrInvalid,
	} {
		var got scan.Record
		if err := scanner.Scan([]byte(message), &got); !errors.Is(err, want) || err == nil && (string(got.Host) != "a" || !got.LineBreaks) {
			t.Errorf("%s: got %+v, %v; want %v", message, got, err, want)
		}
	}
}

func TestEarlierRulesReadNoMoreThanTheyDid(t *testing.T) {
	format := defaultFields
	format.Host = "host.name"
	record := []byte(`{"host.name":"a","sequence":12.0,"dt":"2026/03/01 14:00:00"}`)
	for rules, want := range map[int]scan.Record{
		scan.WideRules - 1: {},
		scan.WideRules:     {Host: []byte("a"), Sequence: 12, HasSequence: true, Time: scan.Moment{Second: twoPM}, HasTime: true},
	} {
		var got scan.Record
		if err := scan.New(format, rules).Scan(record, &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("rules %d: got %+v, %v; want %+v", rules, got, err, want)
		}
	}
}

func TestHintsNameTheSetting(t *testing.T) {
	const sound = `{"dt":1772373600,"hostname":"a","sequence":1}`
	for message, want := range map[string]string{
		`{"time":1772373600,"hostname":"a","sequence":1}`:      `no "dt" key: set fields.time`,
		`{"dt":"secret","hostname":"a","sequence":1}`:          `the key "dt", but its values cannot be read`,
		`{"dt":1772373600,"sequence":1}`:                       "set fields.host",
		`{"dt":1772373600,"hostname":"a"}`:                     `no "sequence" key`,
		`{"dt":1772373600,"hostname":"a","sequence":"secret"}`: "not whole numbers",
		"\x00\x00\x00\x00\x01\x02secret":                       "Avro and Protobuf",
		"secret":                                               "one whole JSON object",
	} {
		scanner := scan.New(defaultFields, scan.WideRules)
		hintsAfter := func(times int, message string) []string {
			for range times {
				_ = scanner.Scan([]byte(message), &scan.Record{})
			}
			return scanner.Hints()
		}
		hints := hintsAfter(1, message)
		if len(hints) != 1 || !strings.Contains(hints[0], want) || strings.Contains(hints[0], "secret") {
			t.Errorf("%q: got %q, want %q", message, hints, want)
		}
		if got := append(hintsAfter(1, sound), hintsAfter(99, message)...); len(got) > 0 {
			t.Errorf("%q: a few odd messages give %q", message, got)
		}
		if got := hintsAfter(1, message); !reflect.DeepEqual(got, hints) {
			t.Errorf("%q: a lasting change gives %q", message, got)
		}
	}
}

func TestAMistypedIDGetsAHint(t *testing.T) {
	scanner := scan.New(config.Format{Fields: config.Fields{Time: "t", ID: "request_id"}}, scan.WideRules)
	_ = scanner.Scan([]byte(`{"t":1772373600,"rid":"a"}`), &scan.Record{})
	if hints := scanner.Hints(); len(hints) != 1 || !strings.Contains(hints[0], "fields.id") {
		t.Errorf("got %q", hints)
	}
}

func TestScanDoesNotAllocate(t *testing.T) {
	records := sample(t, 100)
	for _, c := range accepted {
		records = append(records, []byte(c.record))
	}
	for _, list := range refused {
		for _, record := range list {
			records = append(records, []byte(record))
		}
	}
	for _, table := range []map[string]int64{times, wideTimes} {
		for value := range table {
			records = append(records, []byte(`{"dt":`+value+`}`))
		}
	}
	scanner := scan.New(defaultFields, scan.WideRules)
	var into scan.Record
	allocations := testing.AllocsPerRun(5, func() {
		for _, record := range records {
			_ = scanner.Scan(record, &into) // Refusals must not allocate either.
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}
