package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hourgate/hourgate/internal/catalog"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/layout"
	"github.com/hourgate/hourgate/internal/store"
)

// target is the source that a command names, with its storage open.
type target struct {
	catalog.Catalog
	config *config.Config
	source *config.Source
}

func (g *globals) target(name string, open func(string, ...store.Option) (store.Store, error)) (*target, error) {
	cfg, err := g.loadConfig()
	if err != nil {
		return nil, err
	}
	source, err := findSource(cfg, name)
	if err != nil {
		return nil, err
	}
	s, err := open(cfg.Storage.Root, store.WithKerberos(cfg.Storage.Kerberos))
	if err != nil {
		return nil, err
	}
	return &target{catalog.Catalog{Store: s, Names: layout.For(cfg.Name, source)}, cfg, source}, nil
}

// operands is cobra.ExactArgs with an error that shows the usage.
func operands(n int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != n {
			return fmt.Errorf("got %d arguments, %q; usage: %s", len(args), args, cmd.UseLine())
		}
		return nil
	}
}
