package machine

import (
	"fmt"
	"slices"
	"time"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
)

// Operator holds what operators have asked of the gate, and what it has to tell them.
type Operator struct {
	// Commands are those not yet carried out, in order.
	Commands []wire.Command `json:"commands"`
	Outcomes []wire.Outcome `json:"outcomes"`
	Notices  []wire.Notice  `json:"notices"`
}

const (
	maxCommands = 200 // Bounds both those that wait and the outcomes that are kept.
	maxNotices  = 20
)

func (o *Operator) queue(c wire.Command) {
	if len(o.Commands) >= maxCommands {
		o.record(wire.Outcome{ID: c.ID, Refusal: fmt.Sprintf("%d commands are waiting already", maxCommands)})
	} else {
		o.Commands = append(o.Commands, c)
	}
}

func (o *Operator) record(outcome wire.Outcome) {
	o.Outcomes = append(o.Outcomes[max(0, len(o.Outcomes)+1-maxCommands):], outcome)
}

func (o *Operator) notice(text string, now time.Time) {
	o.Notices = append(o.Notices[max(0, len(o.Notices)+1-maxNotices):], wire.Notice{At: now.UTC(), Text: text})
}

func (o *Operator) hasCommandUpTo(h hour.Hour) bool {
	return slices.ContainsFunc(o.Commands, func(c wire.Command) bool { return c.Hour != 0 && c.Hour <= h })
}
