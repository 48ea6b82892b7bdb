package sinks

import (
	"fmt"
	"maps"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hadoop/jobconf"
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
