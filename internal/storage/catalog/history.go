package catalog

import (
	"encoding/json"
	"fmt"
	"maps"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/fence"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/internal/words"
)

// History returns the figures that were imported, if any.
func (c Catalog) History() (map[hour.Hour]event.Stats, error) {
	history, err := store.Load[wire.History](c.Store, c.Names.History())
	if history == nil {
		return nil, err
	}
	return history.Hours, nil
}

// MergeHistory adds hours to the history in one rename, and returns how many were there already. If two merges
// run at once, the one that began first fails, so that neither silently undoes the other.
func (c Catalog) MergeHistory(hours map[hour.Hour]event.Stats) (replaced int, err error) {
	owner, err := fence.Claim(c.Store, c.Names.Fences("history"))
	if err != nil {
		return 0, err
	}
	if err := owner.Seize(c.Names.History()); err != nil {
		return 0, err
	}
	before, err := c.History()
	if err != nil {
		return 0, err
	}
	merged := maps.Collect(maps.All(before))
	maps.Copy(merged, hours)
	if len(merged) > wire.MaxHistory {
		return 0, fmt.Errorf("the history would hold %s, and the limit is %s", words.Count(int64(len(merged)), "hour"), words.Number(wire.MaxHistory))
	}
	data, err := json.Marshal(wire.History{Hours: merged})
	if err != nil {
		return 0, err
	}
	return len(before) + len(hours) - len(merged), owner.Decide(c.Names.History(), data)
}
