package operator

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/catalog"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

// MaxHours is the longest span of a command, and a little over a year.
const MaxHours = wire.MaxRerunHours

// atOnce is how many commands wait at the gate together. It keeps the outcomes of 200.
const atOnce = 24

// Step is what a command over several hours does with one of them.
type Step struct {
	Hour hour.Hour `json:"hour"`
	// Was is the verdict before the command, and Verdict and Revision are what it made.
	Was      event.Verdict `json:"was,omitempty"`
	Verdict  event.Verdict `json:"verdict,omitempty"`
	Revision int           `json:"revision,omitempty"`
	// LeftOut says why the command passes the hour over, and Error why it failed there.
	LeftOut string `json:"left_out,omitempty"`
	Error   string `json:"error,omitempty"`
	// Before is nil if the hour's manifest is damaged.
	Before *wire.Manifest `json:"-"`
}

const notReady = "not ready"

// IsReady reports whether the hour has had a revision.
func (s Step) IsReady() bool { return s.LeftOut != notReady }

// Plan returns a Step for each hour of a span. It reads storage only.
func Plan(c catalog.Catalog, kind wire.CauseKind, span hour.Span) ([]Step, error) {
	entries, err := c.Between(span.First, span.Last)
	if err != nil {
		return nil, err
	}
	var steps []Step
	for h := range span.All() {
		step := Step{Hour: h, LeftOut: notReady}
		if len(entries) > 0 && entries[0].Hour == h {
			m, err := c.Manifest(h, entries[0].Revision)
			if err != nil && !errors.Is(err, store.ErrDamaged) {
				return nil, err
			} else if m != nil {
				step.Before, step.Was = m, m.Verdict()
			}
			step.LeftOut, entries = whyLeftOut(kind, m, span.Len() > 1), entries[1:]
		} else if revision, err := c.TableRevision(h); err != nil {
			return nil, err
		} else if revision > 0 { // Its manifests were deleted.
			step.LeftOut = whyLeftOut(kind, nil, true)
		}
		steps = append(steps, step)
	}
	return steps, nil
}

// whyLeftOut is empty for an hour that a command takes. It is more careful with an hour among others than with
// one that the operator has named.
func whyLeftOut(kind wire.CauseKind, m *wire.Manifest, amongOthers bool) string {
	switch {
	case kind == wire.Purge, m == nil && kind == wire.Recheck:
	case m == nil:
		return "its manifest is damaged or gone; recheck it first"
	case !m.PurgedAt.IsZero():
		return "purged"
	case !amongOthers:
	case m.Ruling != nil && (kind == wire.Recheck || kind == wire.Reject && m.Ruling.Kind == wire.Reject):
		return fmt.Sprintf("%sed by %s: %s", m.Ruling.Kind, m.Ruling.By, m.Ruling.Reason)
	case kind == wire.Accept && m.Verdict() == event.Good:
		return "good already"
	case kind == wire.Accept && m.Verdict() == event.Pending:
		return "its checks are still running"
	}
	return ""
}

// DoAll sends a command for each step that is not left out, and fills in what came of it. The timeout is for each
// day's worth. After an error, the steps that have neither a revision nor an error were not sent.
func (g Gate) DoAll(ctx context.Context, cause wire.Cause, steps []Step, timeout time.Duration) error {
	var taken []*Step
	for i := range steps {
		if steps[i].LeftOut == "" {
			taken = append(taken, &steps[i])
		}
	}
	for some := range slices.Chunk(taken, atOnce) {
		commands := make([]wire.Command, len(some))
		for i, step := range some {
			// A ruling that came since the plan must not be dropped, nor a new flaw accepted.
			if commands[i] = (wire.Command{Cause: cause, Hour: step.Hour}); step.Before != nil && cause.Kind != wire.Reject {
				commands[i].Seen = step.Before.Revision
			}
		}
		results, err := g.do(ctx, commands, timeout)
		for i, result := range results {
			if result.err != nil {
				some[i].Error = result.err.Error()
			} else if m := result.manifest; m != nil {
				some[i].Revision, some[i].Verdict = m.Revision, m.Verdict()
			}
			if errors.As(result.err, new(unansweredError)) {
				err = result.err
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
