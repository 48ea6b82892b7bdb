package publish

import (
	"cmp"
	"path"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

// report is the content of a checked flag.
type report struct {
	wire.V1
	Verdict event.Verdict `json:"verdict"`
	event.Data
	Cause wire.Cause `json:"cause"`
}

func reportOf(m *wire.Manifest) []byte {
	return wire.Marshal(report{Verdict: m.Verdict(), Data: m.Event(event.PartitionGood, m.CheckedAt).Data, Cause: m.Cause})
}

func (p *Publisher) raiseFlags(pub *Publication) error {
	m, names := pub.Manifest, pub.Flags
	raise := func(flags []string, content []byte) error {
		for _, flag := range flags {
			if err := p.Fence.Raise(path.Join(p.Names.Raw(m.Hour), flag), content); err != nil {
				return err
			}
		}
		return nil
	}
	if err := raise(names.Ready, nil); err != nil || m.Verdict() == event.Pending {
		return err
	}
	if err := raise(names.Checked, reportOf(m)); err != nil || m.Verdict() != event.Good {
		return err
	}
	return raise(names.Good, nil)
}

// MendFlags raises again the recent flags that a late request took away, on storage where that can happen.
func (p *Publisher) MendFlags(lastReady hour.Hour) error {
	const tenYears = 10 * 366 * 24
	return p.Fence.Mend(p.Source.Readiness.IdleAfter, func(flag string) ([]byte, error) {
		if p.FlagRoles[path.Base(flag)] != "checked" {
			return nil, nil
		}
		h := lastReady
		for h > lastReady-tenYears && p.Names.Raw(h) != path.Dir(flag) {
			h--
		}
		m, err := p.Latest(h)
		if m == nil {
			return nil, cmp.Or(err, store.ErrDamaged)
		}
		return reportOf(m), nil
	})
}
