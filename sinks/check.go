package sinks

import (
	"context"
	"fmt"
	"maps"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hadoop/jobconf"
	"github.com/hourgate/hourgate/internal/storage/backend"
	"github.com/hourgate/hourgate/internal/storage/iceberg"
	"github.com/hourgate/hourgate/sinks/internal/loader"
	"github.com/hourgate/hourgate/sinks/internal/refine"
)

// CheckProperties refuses a refine loader's unknown property or bad value. It runs no
// configure program, and passes over a file in config_files that this machine cannot read.
func CheckProperties(c *config.Config) error {
	for _, l := range c.Loaders {
		if l.Type != config.Refine {
			continue
		}
		properties := map[string]string{}
		for _, name := range l.ConfigFiles {
			if more, err := jobconf.Read(name); err == nil {
				maps.Copy(properties, more)
			}
		}
		maps.Copy(properties, l.Properties)
		if err := refine.CheckProperties(properties); err != nil {
			return fmt.Errorf("loader %s: %w", l.Name, err)
		}
	}
	return nil
}

// RequirePrograms refuses a configuration that needs hourgate-iceberg if that is not installed.
func RequirePrograms(c *config.Config) error {
	for _, l := range c.Loaders {
		if l.Iceberg == nil {
			continue
		}
		if _, err := iceberg.Program(); err != nil {
			return fmt.Errorf("loader %s: %w", l.Name, err)
		}
	}
	return nil
}

// CheckTables refuses an Iceberg catalog that cannot be used, and a table that cannot take a loader's columns.
// It changes nothing.
func CheckTables(ctx context.Context, c *config.Config) error {
	root, err := backend.RootURL(c.Storage.Root)
	if err != nil {
		return err
	}
	for _, l := range c.Loaders {
		if l.Iceberg == nil {
			continue
		}
		request := loader.TableRequest(&l, root, c.Storage)
		request.Action = iceberg.Check
		if _, err := request.Send(ctx); err != nil {
			return fmt.Errorf("loader %s: %w", l.Name, err)
		}
	}
	return nil
}
