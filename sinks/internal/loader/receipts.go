package loader

import (
	"context"
	"errors"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/role"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

// entry is a change of a receipt, as the journal stores it.
type entry struct {
	wire.V1
	Number  int64         `json:"number"`
	Receipt wire.Receipt  `json:"receipt"`
	Events  []event.Event `json:"events,omitempty"`
}

// Batch implements journal.Entry. The loaders keep their position in the progress file, so the offset is always 0.
func (e entry) Batch() (number, offset int64, events []event.Event) { return e.Number, 0, e.Events }

// record stores a receipt and announces its events as one step.
func (o *owner) record(ctx context.Context, r *wire.Receipt, events ...event.Event) error {
	// With the clock, numbers stay above the last one announced even if storage is restored from a backup.
	o.entries = max(o.entries+1, o.journal.Last()+1, time.Now().UnixMilli())
	return o.journal.Record(ctx, entry{Number: o.entries, Receipt: *r, Events: events}, func() error { return o.putReceipt(r) })
}

func (o *owner) putReceipt(r *wire.Receipt) error {
	return o.fence.Write(o.env.Names.Receipt(r.Loader, r.Hour), wire.Marshal(r))
}

// load reads a document that the loaders can do without. It returns nil if that is missing or
// damaged. One of a later version is an error.
func load[T any](env *role.Env, name string) (document *T, damaged bool, err error) {
	if document, err = store.Load[T](env.Store, name); errors.Is(err, store.ErrDamaged) {
		env.Log.Warn("a file of the loaders is damaged, and will be written again", "file", env.Store.URL(name))
		return nil, true, nil
	}
	return document, false, err
}

// receipt returns a blank receipt if the loader has never started on the hour. In place of one that is lost
// or damaged it returns one that has the hour loaded again, or withdrawn. The jobs' logs give that the
// number of the last attempt, so that no event's id is used twice.
func (o *owner) receipt(l *schedule, h hour.Hour) (*wire.Receipt, error) {
	r, damaged, err := load[wire.Receipt](o.env, o.env.Names.Receipt(l.Name, h))
	if r != nil || err != nil {
		return r, err
	}
	r = &wire.Receipt{Loader: l.Name, Source: o.env.Source.Name, Hour: h}
	last, err := o.lastLogged(l, h)
	if damaged || last.Number > 0 {
		last.State = wire.LoadInterrupted
		r.State, r.Revision, r.Attempts = receiptLost, last.Revision, []wire.Attempt{last}
	}
	return r, err
}

// receiptLost is the state of a receipt that has been rebuilt, until it is stored.
const receiptLost wire.LoadState = "lost"

// lastLogged returns the numbers of the latest attempt that left a log.
func (o *owner) lastLogged(l *schedule, h hour.Hour) (last wire.Attempt, err error) {
	logs, err := store.ListOrNone(o.env.Store, path.Dir(o.logName(l, h, &last)))
	for _, log := range logs {
		parts := strings.Split(log.Name(), ".")
		if len(parts) != 4 || parts[0] != h.String() {
			continue
		}
		revision, _ := strconv.Atoi(parts[1])
		number, _ := strconv.Atoi(parts[2])
		if revision > last.Revision || revision == last.Revision && number > last.Number {
			last.Revision, last.Number = revision, number
		}
	}
	return last, err
}

// firstReceipt returns the earliest hour of which a loader has a receipt, if it has any.
func (o *owner) firstReceipt(l *schedule) (first hour.Hour, found bool, err error) {
	dir := o.env.Names.Receipts(l.Name)
	days, err := store.ListOrNone(o.env.Store, dir)
	if err != nil {
		return 0, false, err
	}
	for _, day := range days {
		if !day.IsDir() {
			continue
		}
		receipts, err := store.ListOrNone(o.env.Store, path.Join(dir, day.Name()))
		if err != nil {
			return 0, false, err
		}
		for _, receipt := range receipts {
			if h, err := hour.Parse(strings.TrimSuffix(receipt.Name(), ".json")); err == nil {
				return h, true, nil
			}
		}
	}
	return 0, false, nil
}
