package main

import (
	"context"
	"path/filepath"

	"github.com/hourgate/hourgate/internal/wire"
)

// comparison is what the parts with peers share. The first part to need a thing makes it.
type comparison struct {
	backlog *backlog
	// imported has theHour in gzip files, which manifest lists.
	imported *deployment
	manifest *wire.Manifest
}

func (c *comparison) needBacklog(ctx context.Context) (err error) {
	if c.backlog != nil {
		return nil
	}
	if c.backlog, err = newBacklog(ctx, shape{*records, usualHosts, usualPartitions}); err != nil {
		return err
	}
	return c.backlog.describe()
}

func (c *comparison) needLanded(ctx context.Context) error {
	if err := c.needBacklog(ctx); err != nil || c.imported != nil {
		return err
	}
	_, err := c.landAndKeep(ctx)
	return err
}

func (c *comparison) landAndKeep(ctx context.Context) (drained, error) {
	d, err := newDeployment(c.backlog.topic, "")
	if err != nil {
		return drained{}, err
	}
	r, err := d.land(ctx, c.backlog, 1)
	if err != nil {
		d.remove()
		return r, err
	}
	c.imported, c.manifest = d, r.manifest
	return r, nil
}

func (c *comparison) files() (names []string) {
	for _, f := range c.manifest.Files {
		names = append(names, filepath.Join(c.imported.root(), f.Name))
	}
	return names
}

func (c *comparison) remove() {
	if c.imported != nil {
		c.imported.remove()
	}
	if c.backlog != nil {
		c.backlog.remove()
	}
	*c = comparison{}
}
