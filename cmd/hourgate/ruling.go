package main

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hourgate/hourgate/cmd/hourgate/internal/show"
	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/gate"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/ops/operator"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/internal/words"
)

func rulingCommands(g *globals) []*cobra.Command {
	return []*cobra.Command{
		rulingCommand(g, wire.Accept, "Make hours good in spite of their checks"),
		rulingCommand(g, wire.Reject, "Make hours bad in spite of their checks"),
		rulingCommand(g, wire.Recheck, "Run hours' checks again; for one hour, drop any accept or reject"),
		closeCommand(g),
	}
}

func closeCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "close SOURCE HOUR --reason TEXT", Short: "Stop waiting for the oldest open hour, and judge it as it stands", Args: operands(2)}
	o := orderFlags(cmd)
	o.causeFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		h, err := hour.Parse(args[1])
		if err != nil {
			return err
		}
		cause, err := o.cause(wire.Close, false)
		if err != nil {
			return err
		}
		t, err := g.target(args[0], openRootToRead)
		if err != nil {
			return err
		}
		defer t.Store.Close()
		return t.ruleOnOne(cmd, o, cause, h)
	}
	return cmd
}

func rulingCommand(g *globals, kind wire.CauseKind, short string) *cobra.Command {
	cmd := &cobra.Command{Use: string(kind) + " SOURCE SPAN --reason TEXT", Short: short, Args: operands(2)}
	o := orderFlags(cmd)
	o.causeFlags(cmd)
	dryRun := cmd.Flags().Bool("dry-run", false, "say what would happen to each hour, and change nothing")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		span, err := parseSpan(args[1], operator.MaxHours)
		if err != nil {
			return err
		}
		cause, err := o.cause(kind, *dryRun)
		if err != nil {
			return err
		}
		t, err := g.target(args[0], openRootToRead)
		if err != nil {
			return err
		}
		defer t.Store.Close()
		if status, _ := t.Status(); kind == wire.Recheck && status != nil && status.Settings != "" && status.Settings != t.source.Digest() {
			show.Line(os.Stderr, "warning: the daemon's settings for source %s differ from those in %s. A recheck goes by the daemon's, and a dry run by the file's. "+
				"To have the daemon read its file again, send it SIGHUP.", t.source.Name, g.configPath())
		}
		if span.Len() == 1 && !*dryRun {
			return t.ruleOnOne(cmd, o, cause, span.First)
		}
		steps, err := t.plan(kind, span)
		if err != nil {
			return err
		}
		if *dryRun {
			err = t.foresee(kind, steps)
		} else {
			err = t.gate().DoAll(cmd.Context(), cause, steps, o.timeout)
		}
		return t.reportSteps(kind, steps, *dryRun, o.asJSON, err)
	}
	return cmd
}

func (t *target) ruleOnOne(cmd *cobra.Command, o *order, cause wire.Cause, h hour.Hour) error {
	m, err := t.gate().Do(cmd.Context(), wire.Command{Cause: cause, Hour: h}, o.timeout)
	if err != nil {
		return err
	}
	if !o.asJSON {
		show.Verdict(os.Stdout, m)
	} else if err := printJSON(m); err != nil {
		return err
	}
	if cause.Kind != wire.Reject && m.Verdict() == event.Bad {
		return errNo
	}
	return nil
}

// foresee gives the steps the verdicts that the command would.
func (t *target) foresee(kind wire.CauseKind, steps []operator.Step) error {
	for i, step := range steps {
		switch {
		case step.LeftOut != "":
		case kind == wire.Accept:
			steps[i].Verdict = event.Good
		case kind == wire.Reject:
			steps[i].Verdict = event.Bad
		case step.Before == nil || step.Was == event.Pending:
			steps[i].Verdict = event.Pending
		default:
			m, err := gate.Preview(t.Catalog, t.source, step.Before, slog.Default())
			if err != nil {
				return err
			}
			steps[i].Verdict = m.Verdict()
		}
	}
	return nil
}

// reportSteps prints what was done even if the command then failed.
func (t *target) reportSteps(kind wire.CauseKind, steps []operator.Step, dryRun, asJSON bool, failure error) error {
	done := slices.DeleteFunc(slices.Clone(steps), func(s operator.Step) bool { return s.Verdict == "" })
	failed := slices.IndexFunc(steps, func(s operator.Step) bool { return s.Error != "" })
	if failure != nil && len(done) == 0 && failed < 0 {
		return failure
	}
	if asJSON {
		failure = cmp.Or(failure, printJSON(map[string]any{"source": t.source.Name, "command": kind, "dry_run": dryRun, "hours": steps}))
	} else {
		printSteps(steps)
		t.printSummary(kind, done, dryRun)
	}
	switch {
	case failure != nil:
		return failure
	case failed >= 0:
		return errors.New("the gate refused some hours, the first at " + steps[failed].Hour.String())
	case kind != wire.Reject && slices.ContainsFunc(done, func(s operator.Step) bool { return s.Verdict == event.Bad }):
		return errNo
	}
	return nil
}

// printSteps gives one line to each run of hours that fared alike.
func printSteps(steps []operator.Step) {
	first := 0
	for i, step := range steps {
		if i+1 == len(steps) || describeStep(steps[i+1]) != describeStep(step) {
			show.Line(os.Stdout, "%s: %s", hour.Span{First: steps[first].Hour, Last: step.Hour}, describeStep(step))
			first = i + 1
		}
	}
}

func describeStep(s operator.Step) string {
	switch {
	case s.LeftOut != "":
		return "left out (" + s.LeftOut + ")"
	case s.Error != "":
		return s.Error
	case s.Verdict == "":
		return "not sent"
	case s.Verdict == event.Pending:
		return "only the recheck itself can tell"
	case s.Verdict == s.Was:
		return fmt.Sprintf("stays %s", s.Was)
	}
	return fmt.Sprintf("turns %s, from %s", s.Verdict, cmp.Or(s.Was, "unknown"))
}

func (t *target) printSummary(kind wire.CauseKind, done []operator.Step, dryRun bool) {
	changed := slices.DeleteFunc(slices.Clone(done), func(s operator.Step) bool { return s.Verdict == s.Was || s.Verdict == event.Pending })
	hours, verdicts := words.Count(int64(len(done)), "hour"), words.Count(int64(len(changed)), "verdict")
	if !dryRun {
		show.Line(os.Stdout, "%s of %s %sed, and %s changed.", hours, t.source.Name, kind, verdicts)
		return
	}
	show.Line(os.Stdout, "Dry run: %s of %s would be %sed, and %s would change.", hours, t.source.Name, kind, verdicts)
	if kind == wire.Recheck {
		show.Line(os.Stdout, "It applied the file's thresholds to the stored figures. It read no records, and ran none of your own checks.")
	}
}
