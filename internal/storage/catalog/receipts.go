package catalog

import (
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

// Receipt returns nil if the loader has never started on the hour.
func (c Catalog) Receipt(loader string, h hour.Hour) (*wire.Receipt, error) {
	return store.Load[wire.Receipt](c.Store, c.Names.Receipt(loader, h))
}
