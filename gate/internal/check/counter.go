package check

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/internal/words"
)

// Counter compares the records that the producers counted with the unique ones that landed. Both are by
// host. What was counted under "" is compared with the records of all hosts that were not counted by name.
func Counter(c config.OwnCheck, counted map[string]float64, landed map[string]int64) event.Check {
	var total, lacking, surplus float64
	var unnamed, matched int64
	for host, records := range landed {
		if _, named := counted[host]; named && host != "" {
			matched += records
		} else {
			unnamed += records
		}
	}
	short := map[string]int64{}
	for _, host := range slices.Sorted(maps.Keys(counted)) { // In order, so that the sums are always the same.
		records := landed[host]
		if host == "" {
			records = unnamed
		}
		difference := counted[host] - float64(records)
		total, lacking, surplus = total+counted[host], lacking+max(difference, 0), surplus+max(-difference, 0)
		if host != "" && difference >= 1 {
			short[host] = int64(math.Round(difference))
		}
	}
	_, hasUnnamed := counted[""]
	if !hasUnnamed {
		surplus += float64(unnamed)
	}
	producers := words.Count(int64(math.Round(total)), "record") + " that the producers counted"
	if total < float64(c.MinRecords) && matched+unnamed < 2*int64(c.MinRecords) {
		return event.Check{Name: c.Name, Status: event.Skipped, Message: fmt.Sprintf("the %s are too few to compare with; min_records is %s", producers, words.Number(int64(c.MinRecords)))}
	}

	percent, message := 0.0, "the hour has at least the "+producers
	if lacking >= 0.5 && total >= float64(c.MinRecords) {
		percent = 100 * lacking / total
		message = fmt.Sprintf("the hour lacks %s of the %s (%s)", words.Number(int64(math.Round(lacking))), producers, words.Percent(percent))
		if len(short) > 0 {
			message += ": " + words.Hosts(wire.MostOf(short))
		}
	}
	if len(counted) == 1 && hasUnnamed && len(landed) > 1 {
		message += fmt.Sprintf("; no series has the label %q, so only the totals were compared", c.HostLabel)
	}
	limits := config.Threshold{Warn: c.Warn, Fail: c.Fail}
	result := graded(c.Name, limits, percent, message)
	switch {
	case result.Status != event.Pass && !hasUnnamed && matched == 0 && unnamed > 0:
		result.Message += fmt.Sprintf(". No value of the label %q is a host in the records: correct host_label, or sum the query over all hosts", c.HostLabel)
	case result.Status == event.Pass && Grade(config.Threshold{Fail: cmp.Or(c.Fail, c.Warn)}, 100*surplus/max(total, 1)) == event.Fail:
		// The surplus is large enough to hide a loss that would fail the hour.
		result.Status, result.Message = event.Warn, fmt.Sprintf(
			"the hour has %s beyond the %s, so the counter could miss a loss: look for hosts or scrapes that Prometheus lacks, and for records sent twice",
			words.Number(int64(math.Round(surplus))), producers)
	}
	return result
}
