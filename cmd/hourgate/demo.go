package main

import (
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/hourgate/hourgate/cmd/hourgate/internal/demo"
	"github.com/hourgate/hourgate/internal/config"
)

func demoCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "demo", Short: "Watch a simulated fleet's hours go good and bad, with nothing to install", Args: cobra.NoArgs}
	options := demo.Options{Out: os.Stdout}
	cmd.Flags().StringVar(&options.Root, "out", "", "`DIR` to use as the storage root (default: a new temporary folder)")
	cmd.Flags().BoolVar(&options.Serve, "serve", false, "stay up after the last scene")
	cmd.Flags().StringVar(&options.Listen, "listen", config.Default().HTTP.Listen, "HTTP address, with --serve")
	cmd.Flags().BoolVar(&options.JSON, "json", false, "print only the events, one a line")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if options.Log, err = g.logger(slog.LevelWarn); err != nil {
			return err
		}
		if err := requireLocal(options.Root); err != nil {
			return err
		}
		if !options.Serve {
			options.Listen = "127.0.0.1:0"
		}
		return demo.Run(cmd.Context(), options)
	}
	return cmd
}
