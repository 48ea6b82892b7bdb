package check

import (
	"math"
	"strings"
	"testing"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/config"
)

func TestCounter(t *testing.T) {
	type counted = map[string]float64
	type landed = map[string]int64
	for name, c := range map[string]struct {
		counted counted
		landed  landed
		status  event.Status
		value   float64
		says    string
	}{
		"all there":                         {counted{"a": 1000.2, "b": 1000}, landed{"a": 1000, "b": 1001}, event.Pass, 0, "at least the 2,000 records"},
		"a little short":                    {counted{"a": 1000, "b": 1000}, landed{"a": 940, "b": 1000}, event.Warn, 3, "lacks 60 of the 2,000"},
		"a surplus hides no loss":           {counted{"a": 1000, "b": 1000}, landed{"a": 800, "b": 1200}, event.Fail, 10, "200 from a"},
		"a stalled shipper":                 {counted{"a": 1000, "b": 1000}, landed{"a": 1000}, event.Fail, 50, "1,000 from b"},
		"no label":                          {counted{"": 2000}, landed{"a": 800, "b": 1000}, event.Fail, 10, "only the totals"},
		"a label on some series":            {counted{"": 1000, "a": 1000}, landed{"a": 1000, "b": 500, "": 300}, event.Fail, 10, "lacks 200"},
		"an empty hour":                     {counted{"": 2000}, nil, event.Fail, 100, "lacks 2,000"},
		"labels that are not the hosts":     {counted{"a:9113": 2000}, landed{"a": 2000}, event.Fail, 100, "correct host_label"},
		"too few":                           {counted{"a": 999}, landed{"a": 10}, event.Skipped, 0, "min_records is 1,000"},
		"a counter that saw part of it":     {counted{"a": 1000}, landed{"a": 6000}, event.Warn, 0, "5,000 beyond"},
		"a counter that saw almost nothing": {counted{"a": 0}, landed{"a": 6000}, event.Warn, 0, "6,000 beyond"},
		"a host that is not scraped":        {counted{"a": 1000}, landed{"a": 1000, "b": 1000}, event.Warn, 0, "1,000 beyond"},
	} {
		got := Counter(config.OwnCheck{Name: "served", Counter: config.DefaultCounter()}, c.counted, c.landed)
		if got.Status != c.status || math.Abs(got.Value-c.value) > 1e-9 || !strings.Contains(got.Message, c.says) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
