package main

import (
	"fmt"
	"log/slog"
	"net"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hourgate/hourgate/internal/ops/api"
	"github.com/hourgate/hourgate/internal/ops/daemon"
)

func runCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "run", Short: "Run the daemon", Args: cobra.NoArgs}
	roles := cmd.Flags().StringSlice("roles", daemon.Roles, "the roles that this instance takes")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if len(*roles) == 0 || slices.ContainsFunc(*roles, func(name string) bool { return !slices.Contains(daemon.Roles, name) }) {
			return fmt.Errorf("--roles takes some of %s, not %q", strings.Join(daemon.Roles, ","), strings.Join(*roles, ","))
		}
		log, err := g.logger(slog.LevelInfo)
		if err != nil {
			return err
		}
		cfg, err := g.loadConfigAndQueries(cmd.Context())
		if err != nil {
			return err
		}
		if err := api.CheckWebConfig(cfg.HTTP.WebConfigFile); err != nil {
			return err
		}
		d, err := daemon.Open(cmd.Context(), cfg, log)
		if err != nil {
			return unlessStopped(cmd, err)
		}
		defer d.Close()
		d.ConfigFile = g.configPath()
		d.Metrics.MustRegister(buildInfo())
		listener, err := net.Listen("tcp", cfg.HTTP.Listen)
		if err != nil {
			return fmt.Errorf("http.listen: %w", err)
		}
		log.Info("started", "version", buildVersion(), "roles", *roles, "sources", sourceNames(cfg), "root", d.Store.URL("."), "http", listener.Addr().String())
		if err := d.Run(cmd.Context(), *roles, listener); err != nil {
			return err
		}
		log.Info("stopped")
		return nil
	}
	return cmd
}

// unlessStopped is for a command whose ordinary end is a signal.
func unlessStopped(cmd *cobra.Command, err error) error {
	select {
	case <-cmd.Context().Done():
		return nil
	default:
		return err
	}
}
