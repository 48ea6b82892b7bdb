package catalog

import (
	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
)

// History returns the figures that were imported, if any.
func (c Catalog) History() (map[hour.Hour]event.Stats, error) {
	history, err := wire.Load[wire.History](c.Store, c.Names.History())
	if history == nil {
		return nil, err
	}
	return history.Hours, nil
}
