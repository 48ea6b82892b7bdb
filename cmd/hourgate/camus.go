package main

import (
	"context"
	"errors"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/hourgate/hourgate/cmd/hourgate/internal/show"
	"github.com/hourgate/hourgate/internal/ops/camuscheck"
)

type camusCheck struct {
	camuscheck.Options
	mail, json           bool
	smtpServer, from, to string
}

func camusCommand(g *globals) *cobra.Command {
	parent := &cobra.Command{Use: "camus", Short: "Flag the hours that Camus has imported", Args: cobra.ArbitraryArgs, RunE: needSubcommand}
	cmd := &cobra.Command{
		Use: "check", Short: "Flag the hours that Camus's runs finished, as CamusPartitionChecker does",
		Long: "Flag the hours that Camus's runs finished, as CamusPartitionChecker does.\n" +
			"As there, an error in a topic exits 0, and any other error exits 1.",
		Args: func(cmd *cobra.Command, args []string) error { return failAsChecker(operands(0)(cmd, args)) },
	}
	var c camusCheck
	flags := cmd.Flags()
	flags.StringVarP(&c.PropertiesFile, "camus-properties-file", "c", "", "the Camus job's properties `FILE` (required)")
	flags.StringArrayVarP(&c.Overrides, "define", "D", nil, "set a property, as `KEY=VALUE`; may be repeated")
	flags.StringVarP(&c.Run, "datetimeToCheck", "d", "", "check one `RUN`, such as 2026-03-01-14-10-05; overrides -n")
	flags.IntVarP(&c.RecentRuns, "mostRecentRunsToCheck", "n", 1, "check the latest `N` runs, oldest first")
	flags.StringVar(&c.CoreSite, "hadoop-core-site-file", "", "core-site.xml `FILE` (default in $HADOOP_CONF_DIR, or /etc/hadoop/conf)")
	flags.StringVar(&c.HDFSSite, "hadoop-hdfs-site-file", "", "hdfs-site.xml `FILE` (default likewise)")
	flags.StringVar(&c.Flag, "flag", "_IMPORTED", "the flag file's `NAME`")
	flags.BoolVar(&c.DryRun, "dry-run", false, "write no flag")
	flags.BoolVarP(&c.mail, "send-email-report", "E", false, "mail each run's topic errors; needs -T and -t")
	flags.StringVarP(&c.smtpServer, "smtp-uri", "T", "", "the mail server's `HOST:PORT`")
	flags.StringVarP(&c.from, "from-email", "f", "", "the sender's `ADDRESS` (default camus_checker@ this host)")
	flags.StringVarP(&c.to, "to-emails", "t", "", "comma-separated `LIST` of recipients")
	flags.BoolVar(&c.json, "json", false, "print the result as JSON")
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return failAsChecker(err) })
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return failAsChecker(c.run(cmd.Context(), g)) }
	parent.AddCommand(cmd)
	return parent
}

func (c *camusCheck) run(ctx context.Context, g *globals) error {
	log, err := g.logger(slog.LevelWarn)
	if err != nil {
		return err
	}
	var mailer *camuscheck.Mailer
	if c.mail {
		if mailer, err = camuscheck.NewMailer(c.smtpServer, c.from, c.to); err != nil {
			return err
		}
	}
	runs, err := camuscheck.Check(ctx, c.Options, log)
	if len(runs) == 0 {
		return err
	}
	err = errors.Join(err, c.print(runs))
	if c.mail {
		err = errors.Join(err, mailer.Report(ctx, c.PropertiesFile, runs))
	}
	return err
}

func (c *camusCheck) print(runs []camuscheck.Run) error {
	if c.json {
		return printJSON(map[string]any{"runs": runs})
	}
	for _, run := range runs {
		for _, line := range run.Lines() {
			show.Line(os.Stdout, "%s", line)
		}
	}
	return nil
}

// failAsChecker makes an error exit 1, which is what the callers of CamusPartitionChecker expect.
func failAsChecker(err error) error {
	if err == nil {
		return nil
	}
	show.Line(os.Stderr, "hourgate: %s", err)
	return errNo
}
