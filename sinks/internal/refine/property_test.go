package refine

import (
	"encoding/json"
	"fmt"
	"math/big"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf16"
)

// speller writes random JSON, with any spacing and escapes.
type speller struct{ *rand.Rand }

func (s speller) pick(choices ...string) string { return choices[s.IntN(len(choices))] }

func (s speller) quote(text string) string {
	var b strings.Builder
	for _, r := range text {
		if r >= ' ' && r != '"' && r != '\\' && s.IntN(8) > 0 {
			b.WriteRune(r)
			continue
		}
		for _, unit := range utf16.Encode([]rune{r}) {
			fmt.Fprintf(&b, `\u%04x`, unit)
		}
	}
	return `"` + b.String() + `"`
}

func (s speller) number() string {
	return s.pick("", "-") + fmt.Sprint(1+s.Uint64()>>(1+s.IntN(63))) + s.pick("", "", ".0", ".000", ".25", "0") + s.pick("", "", "e2", "E+01", "e-1")
}

func (s speller) value(depth int) string {
	switch s.IntN(10 - 3*(depth/2)) {
	case 0, 1:
		return s.number()
	case 2:
		return s.quote(s.number())
	case 3:
		return s.pick("null", "true", "false", "1", "0", `"true"`)
	case 4, 5:
		return s.quote(s.pick("", "-", "é😀", "a\"b\\", "}{,:", "\n\x00") + s.pick("", "x", " "))
	case 6:
		zone := time.FixedZone("", 1800*(s.IntN(40)-20))
		return s.quote(start.Add(time.Duration(s.Int64N(1e17))).In(zone).Format(time.RFC3339Nano))
	case 7:
		return "[" + s.value(2) + ", " + s.value(depth+1) + "]"
	default:
		return s.object(depth + 1)
	}
}

func (s speller) object(depth int) string {
	keys := []string{"a", "b", "a.b", "c", "é", "other"}
	var members []string
	for _, i := range s.Perm(len(keys))[s.IntN(len(keys)+1):] {
		space := func() string { return s.pick("", "", " ", "\t") }
		members = append(members, space()+s.quote(keys[i])+space()+":"+space()+s.value(depth)+space())
	}
	return "{" + strings.Join(members, ",") + "}"
}

func decode(t *testing.T, text string) (value any) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	check(t, decoder.Decode(&value))
	return value
}

// take removes a path of one or two keys from a decoded record, and returns its value.
func take(record object, path string) any {
	if outer, inner, dotted := strings.Cut(path, "."); dotted {
		within, _ := record[outer].(object)
		if value, found := within[inner]; found {
			if delete(within, inner); len(within) == 0 {
				delete(record, outer)
			}
			return value
		}
	}
	defer delete(record, path)
	return record[path]
}

// byTheStandardLibrary gives a decoded value's columns, by type. JSON text is given decoded.
func byTheStandardLibrary(value any) object {
	want := object{"string": value, "json": value, "bigint": nil, "double": nil, "boolean": nil, "timestamp": nil}
	text := fmt.Sprint(value)
	if exact, isNumber := new(big.Rat).SetString(text); isNumber {
		want["double"], _ = exact.Float64()
		if exact.IsInt() && exact.Num().IsInt64() {
			want["bigint"] = exact.Num().Int64()
			if _, bare := value.(json.Number); bare {
				text = exact.Num().String()
				want["string"] = json.Number(text)
			}
		}
		delete(want, "timestamp") // The standard library reads no number as a time.
	}
	if is, known := map[string]bool{"true": true, "1": true, "false": false, "0": false}[text]; known {
		want["boolean"] = is
	}
	if at, err := time.Parse(time.RFC3339Nano, text); err == nil {
		want["timestamp"] = at.UTC().Truncate(time.Microsecond)
	}
	return want
}

func TestOwnColumnsEqualWhatTheStandardDecoderReads(t *testing.T) {
	paths, columns := []string{"a.b", "b", "é"}, []string{"rest:rest"}
	for i, path := range paths {
		for kind := range byTheStandardLibrary(nil) {
			columns = append(columns, fmt.Sprintf("%s%d:%[1]s:%[3]s", kind, i, path))
		}
	}
	s := speller{rand.New(rand.NewPCG(14, 1))}
	records := make([]string, 5000)
	for i := range records {
		records[i] = s.object(0)
	}
	job := newJob(t, 1, records...) // One file keeps the rows in order.
	job.Table = tableOf(columns...)
	rows, result := refineAll(t, job)
	if len(rows) != len(records) {
		t.Fatalf("%d rows of %d records", len(rows), len(records))
	}
	for i, c := range result.Columns[1:] {
		if c.Filled < 10 {
			t.Errorf("only %d records fill %s", c.Filled, columns[i+1])
		}
	}
	for n, row := range rows {
		record := decode(t, records[n]).(object)
		for i, path := range paths {
			value := take(record, path)
			_, isString := value.(string)
			for kind, want := range byTheStandardLibrary(value) {
				got := row[fmt.Sprint(kind, i)]
				if got != nil && (kind == "json" || kind == "string" && !isString) {
					got = decode(t, got.(string))
				}
				if !reflect.DeepEqual(got, want) {
					t.Fatalf("%s as a %s is %#v, want %#v, in %s", path, kind, got, want, records[n])
				}
			}
		}
		if rest := decode(t, row["rest"].(string)); !reflect.DeepEqual(rest, record) {
			t.Fatalf("the rest of %s is %s", records[n], row["rest"])
		}
	}
}
