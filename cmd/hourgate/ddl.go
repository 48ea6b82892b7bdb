package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hourgate/hourgate/sinks"
)

func ddlCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "ddl", Short: "Print the statements that create the tables in Hive or Spark", Args: cobra.NoArgs}
	asJSON := cmd.Flags().Bool("json", false, "print an array of statements")
	cmd.RunE = func(*cobra.Command, []string) error {
		cfg, err := g.loadConfig()
		if err != nil {
			return err
		}
		statements, err := sinks.DDL(cfg)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(statements)
		}
		_, err = fmt.Println(strings.Join(statements, ";\n\n") + ";")
		return err
	}
	return cmd
}
