package hive

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/storage/table"
	"github.com/hourgate/hourgate/sinks/internal/refine"
)

// refinedTables returns the default names of the tables that the refine loaders write.
func refinedTables(c *config.Config) (names []string) {
	for _, l := range c.Loaders {
		if l.WritesRefinedFolder() && !slices.Contains(names, l.TableName()) {
			names = append(names, l.TableName())
		}
	}
	return names
}

// loaders returns the refine loaders that fill a refined table.
func (t Table) loaders(c *config.Config) []config.Loader {
	return slices.DeleteFunc(slices.Clone(c.Loaders), func(l config.Loader) bool { return !l.WritesRefinedFolder() || l.TableName() != t.writers })
}

// refinedFields returns every column that one of the loaders writes. Readers take a column that a file lacks as NULL.
func refinedFields(loaders []config.Loader) (fields []table.Field, err error) {
	if len(loaders) == 0 {
		return refine.Schema(config.Table{}), nil
	}
	for _, l := range loaders {
		for _, f := range refine.Schema(l.Table()) {
			i := slices.IndexFunc(fields, func(other table.Field) bool { return strings.EqualFold(other.Name, f.Name) })
			if i < 0 {
				fields = append(fields, f)
			} else if fields[i].Type != f.Type {
				return nil, fmt.Errorf("loader %s: column %s is a %s, but another loader of the table %s makes it a %s",
					l.Name, f.Name, f.Type, l.TableName(), fields[i].Type)
			}
		}
	}
	return fields, nil
}
