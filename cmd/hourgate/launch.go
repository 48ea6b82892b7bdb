package main

import (
	"github.com/spf13/cobra"

	"github.com/hourgate/hourgate/sinks"
)

func launchCommand() *cobra.Command {
	return &cobra.Command{
		Use: "launch", Short: "Run one load for the daemon", Hidden: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return sinks.Launch(cmd.Context()) },
	}
}
