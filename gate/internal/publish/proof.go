package publish

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/gate/internal/check"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

// compareFolder lists the hour's folder once its files are in place, also when the change is an earlier owner's. So
// no flag is raised beside other files than the manifest's.
func (p *Publisher) compareFolder(c *Change, decide func() error) error {
	m := c.Publish.Manifest
	sizes, err := store.Sizes(p.Store, p.Names.Raw(m.Hour))
	if err != nil {
		return err
	}
	found := p.mismatches(m, sizes)
	if slices.Equal(found, m.Findings.Mismatches) {
		return nil
	}
	if check.Mismatched(p.Source, m, found); m.Verdict() != event.Pending {
		c.Events[len(c.Events)-1] = verdictEvent(m)
	}
	return decide()
}

func (p *Publisher) mismatches(m *wire.Manifest, unlisted map[string]int64) (found []wire.Flaw) {
	for _, f := range m.Files {
		size, exists := unlisted[path.Base(f.Name)]
		delete(unlisted, path.Base(f.Name))
		switch {
		case f.Foreign:
		case !exists:
			found = append(found, wire.Flaw{Name: f.Name, Why: "is missing"})
		case size != f.Bytes:
			found = append(found, wire.Flaw{Name: f.Name, Why: fmt.Sprintf("has %d bytes, but the manifest says %d", size, f.Bytes)})
		}
	}
	shared := p.Origin.Follows && (p.TakeOver == nil || m.Findings.Followed > 0 || m.Hour <= hour.Of(p.TakeOver.At))
	for _, name := range slices.Sorted(maps.Keys(unlisted)) {
		if _, isSegment := layout.ParseSegmentName(name); layout.IsData(name) && (isSegment || !shared) {
			found = append(found, wire.Flaw{Name: path.Join(p.Names.Raw(m.Hour), name), Why: "is in the folder, but not in the manifest"})
		}
	}
	f := m.Findings
	explained := f.Followed > 0 || len(f.Vanished)+len(f.Uncounted)+len(f.Dropped) > 0
	if listed, counted := wire.Records(m.Files), m.Stats.CountActual+f.Unmeasured; listed != counted && !explained {
		found = append(found, wire.Flaw{Why: fmt.Sprintf("the files hold %d records, but the figures count %d; a recheck counts them again", listed, counted)})
	}
	return found
}
