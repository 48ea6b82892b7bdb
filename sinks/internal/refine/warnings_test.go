package refine

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/record/traffic"
)

func TestAHealthyHourHasNoWarnings(t *testing.T) {
	records, _ := generate(t, traffic.Plan{Hosts: 5, Rate: 1, Faults: []traffic.Fault{
		{Kind: traffic.Duplicates, Percent: 0.5}, {Kind: traffic.NoTime, Percent: 2}, {Kind: traffic.BadRequest, Percent: 2},
	}})
	for _, job := range []Job{newJob(t, 2, records...), newJob(t, 1, request(t, object{"time_firstbyte": "-"})), newJob(t, 0)} {
		_, result := refineAll(t, job)
		if warnings := Warnings(job, result); warnings != nil {
			t.Errorf("%+v: %q", result.Counts, warnings)
		}
	}
}

func TestAUselessLoadSaysSo(t *testing.T) {
	const record, advice = `{"sequence":1,"status":"secret","size":"-","n":1}`, "`columns`, and set fields.root if the records are inside an envelope; `hourgate init`"
	var many []string
	for i := range 12 {
		many = append(many, fmt.Sprintf("c%d:bigint:status", i))
	}
	for _, c := range []struct {
		table   config.Table
		records []string
		want    []string // A part of each warning.
	}{
		{config.Table{}, []string{`{"payload":` + request(t, nil) + `}`},
			[]string{"ip, http_status, response_size, http_method, uri_host, uri_path, user_agent are NULL in every row: list your own keys under the loader's " + advice}},
		{config.Table{}, []string{request(t, object{"dt": "secret", "response_size": 1.5})},
			[]string{"column response_size lost 1 value that did not fit the type bigint", "column ts lost 1 value that could not be read or believed as a time"}},
		{tableOf("n:bigint", "size:bigint", "rest:rest"), []string{record}, []string{"column size is NULL in every row"}},
		{tableOf("status:bigint"), []string{record, `{"status":200}`}, []string{"column status lost 1 value"}},
		{tableOf("agent:user_agent", "place:geo"), []string{record},
			[]string{"column agent has only its defaults", "column place has only its defaults", advice, "set the property refine.city_database"}},
		{tableOf("n:bigint"), []string{record, record}, []string{"dropped 1 of 2 records as duplicates"}},
		{tableOf(many...), []string{record, `{"status":200}`}, append(slices.Repeat([]string{"lost 1 value"}, 10), "2 more columns")},
	} {
		job := newJob(t, 1, c.records...)
		job.Table = c.table
		_, result := refineAll(t, job)
		if got := Warnings(job, result); !slices.EqualFunc(got, c.want, strings.Contains) || strings.Contains(fmt.Sprint(got), "secret") {
			t.Errorf("%v: got %q, want %q", c.table, got, c.want)
		}
	}
}
