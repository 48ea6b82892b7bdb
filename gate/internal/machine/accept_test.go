package machine

import (
	"strings"
	"testing"
	"time"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
)

type atRevisionTwo struct{ World }

func (atRevisionTwo) Manifest(hour.Hour) (*wire.Manifest, error) {
	return &wire.Manifest{Revision: 2}, nil
}

func TestAnAcceptOfAnEarlierRevisionIsRefused(t *testing.T) {
	var plan Plan
	refusal, err := New(Settings{Source: &config.Source{}}, &State{Started: true, Next: 1, Revisions: map[hour.Hour]int{0: 2}}, atRevisionTwo{}).rule(&plan, wire.Command{Cause: wire.Cause{Kind: wire.Accept}, Seen: 1}, time.Time{})
	if err != nil || plan.Publish != nil || !strings.Contains(refusal, "from revision 1 to 2") {
		t.Errorf("got %q, %v, %+v", refusal, err, plan)
	}
}
