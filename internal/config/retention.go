package config

import (
	"fmt"
	"path"
	"slices"
)

// defaultRefined is the one loader's output that the gate deletes with an hour.
var defaultRefined = path.Join("refined", Webrequest, partitionFolders)

// KeepsRefined reports whether a loader's own retention, and not the source's, applies to the default refined table.
func (c *Config) KeepsRefined(source string) bool {
	return slices.ContainsFunc(c.LoadersOf(source), func(l Loader) bool { return l.Retention != 0 && path.Clean(l.OutputPath()) == defaultRefined })
}

// RetentionWarnings names each loader whose output is never deleted, though its user may think so.
func (c *Config) RetentionWarnings() (warnings []string) {
	for _, l := range c.Loaders {
		placesItsOwn := l.OutputPath() == "" && l.Iceberg == nil
		if l.Retention != 0 && placesItsOwn && l.Type != Hive {
			warnings = append(warnings, fmt.Sprintf("loader %s has no output, so its retention deletes only its job logs; delete what its job writes yourself", l.Name))
		}
		if l.Retention != 0 || l.OutputPath() == "" || path.Clean(l.OutputPath()) == defaultRefined {
			continue
		}
		if i := slices.IndexFunc(c.Sources, func(s Source) bool { return s.Retention != 0 && l.Loads(s.Name) }); i >= 0 {
			warnings = append(warnings, fmt.Sprintf("loader %s keeps its output for ever, while source %s is purged after %s; to delete that too, give the loader retention: %[3]s",
				l.Name, c.Sources[i].Name, spell(c.Sources[i].Retention)))
		}
	}
	return warnings
}
