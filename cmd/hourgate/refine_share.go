package main

import (
	"github.com/spf13/cobra"

	"github.com/hourgate/hourgate/sinks"
)

func refineShareCommand() *cobra.Command {
	return &cobra.Command{
		Use: "refine-share STEP SHARE", Short: "Run one task of refine on Spark", Hidden: true, Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			return sinks.RefineShare(cmd.Context(), args[0], args[1])
		},
	}
}
