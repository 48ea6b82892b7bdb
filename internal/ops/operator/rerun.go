package operator

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/storage/catalog"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

// Rerun sends a command to a source's loaders, and needs no gate. It returns once they have queued the hours,
// so that no receipt still tells of an earlier run.
func Rerun(ctx context.Context, brokers config.Kafka, source catalog.Catalog, by string, rerun wire.Rerun, timeout time.Duration) error {
	c := wire.Command{ID: rand.Text(), Cause: wire.Cause{Kind: wire.Reload, By: by}, Rerun: &rerun}
	if err := send(ctx, brokers, source.Names, c); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("waited %s", timeout))
	defer cancel()
	err := poll(ctx, func() (bool, error) {
		progress, err := store.Load[wire.LoadProgress](source.Store, source.Names.LoadProgress())
		return progress != nil && slices.Contains(progress.Reruns, c.ID), err
	})
	if err != nil {
		return fmt.Errorf("the loaders have not answered (%w); the command is still queued, and takes effect when an instance with the sinks role gets to it", err)
	}
	return nil
}
