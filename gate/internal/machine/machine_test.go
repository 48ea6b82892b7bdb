package machine

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/stats"
)

func newMachine(state *State) *Machine {
	return New(Settings{Source: new(config.DefaultSource("text", "web")), Policy: Live{}}, state)
}

func TestAnAcceptOfAnEarlierRevisionIsRefused(t *testing.T) {
	m, now := newMachine(&State{Hours: Hours{Started: true, Next: 2}}), time.Now()
	m.Take(&wire.Message{Command: &wire.Command{Cause: wire.Cause{Kind: wire.Accept}, Hour: 1, Seen: 1}}, now)
	m.Step(now).(*AskLatest).Answer = &wire.Manifest{Revision: 2}
	if plan := m.Step(now).(*Plan); plan.Publish != nil || !strings.Contains(m.Outcomes[0].Refusal, "from revision 1 to 2") {
		t.Errorf("got %+v, %+v", plan, m.Outcomes)
	}
}

func TestAFloodOfNamesIsForgotten(t *testing.T) {
	const start = hour.Hour(490_000)
	m, c := newMachine(nil), &wire.Commit{}
	for h := start; h < start+hour.Week; h++ {
		sets := &stats.Sets{}
		for n := range 450 {
			sets.Series(fmt.Sprint(h, n), "").Add(stats.Record{Second: h.Start()})
		}
		c.Segments = append(c.Segments, wire.Segment{Hour: h, Sets: sets})
	}
	if counts := m.Take(&wire.Message{Commit: c}, time.Now()); len(counts) != int(hour.Week) || len(m.ByName) > 2*m.Source.Limits.Hosts {
		t.Errorf("%d hours were counted, and %d hosts are remembered", len(counts), len(m.ByName))
	}
}
