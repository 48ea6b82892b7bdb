package show

import (
	"strings"
	"testing"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/wire"
)

func TestADeadlineNamesWhatTheHourWaitedFor(t *testing.T) {
	behind := []wire.Behind{{Partition: wire.Partition{Topic: "web", Number: 3}}}
	for want, m := range map[string]wire.Manifest{
		"for host cp1007 when":                          {SilentHosts: []string{"cp1007"}, Findings: wire.Findings{SilentCount: 1}, Stats: event.Stats{CountMissing: 1}},
		"for 300 silent hosts and partition web/3 when": {Findings: wire.Findings{SilentCount: 300, Behind: behind}},
		"for 1,200 missing records when":                {Stats: event.Stats{CountMissing: 1200}},
		"for more records when":                         {},
		"an operator closed it":                         {Closing: &wire.Cause{Kind: wire.Close}, Findings: wire.Findings{Behind: behind}},
	} {
		m.Basis = event.Deadline
		if got := basis(&m); !strings.Contains(got, want) {
			t.Errorf("got %q, want it to contain %q", got, want)
		}
	}
}
