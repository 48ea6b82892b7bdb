package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/user"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/hourgate/hourgate/cmd/hourgate/internal/show"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/ops/operator"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/internal/words"
)

// These bound, in characters, what goes into the manifests and events of every later revision.
const (
	maxReason = 1000
	maxBy     = 200
	maxHost   = 1000
)

// order is the flags of a command that goes to the gate.
type order struct {
	by, reason string
	timeout    time.Duration
	asJSON     bool
}

func orderFlags(cmd *cobra.Command) *order {
	o := &order{}
	cmd.Flags().DurationVar(&o.timeout, "timeout", 2*time.Minute, "how long to wait for the gate")
	cmd.Flags().BoolVar(&o.asJSON, "json", false, "print the result as JSON")
	return o
}

func (o *order) causeFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.reason, "reason", "", "why, for the record (required)")
	cmd.Flags().StringVar(&o.by, "by", "", "who, for the record (default user@host)")
}

// cause checks the flags. A dry run records nothing, so it needs no reason.
func (o *order) cause(kind wire.CauseKind, dryRun bool) (wire.Cause, error) {
	cause := wire.Cause{Kind: kind, By: cmp.Or(strings.TrimSpace(o.by), whoAmI()), Reason: strings.TrimSpace(o.reason)}
	if cause.Reason == "" && !dryRun {
		return cause, errors.New("say why with --reason TEXT: it is kept with the revision")
	}
	return cause, cmp.Or(atMost(maxReason, "--reason", cause.Reason), atMost(maxBy, "--by", cause.By), o.checkTimeout())
}

func (o *order) checkTimeout() error {
	if o.timeout <= 0 {
		return errors.New("--timeout must be above 0")
	}
	return nil
}

func (t *target) gate() operator.Gate {
	return operator.Gate{Kafka: t.config.Kafka, Source: t.source, Catalog: t.Catalog}
}

// plan refuses a span in which no hour is ready.
func (t *target) plan(kind wire.CauseKind, span hour.Span) ([]operator.Step, error) {
	steps, err := operator.Plan(t.Catalog, kind, span)
	if err == nil && !slices.ContainsFunc(steps, operator.Step.IsReady) {
		err = t.noneReady(span)
	}
	return steps, err
}

func (t *target) noneReady(span hour.Span) error {
	return fmt.Errorf("no hour of %s is ready in %s; see: hourgate status %[1]s", t.source.Name, span)
}

func retireCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "retire SOURCE PATTERN", Short: "Stop expecting a host, or those that match a pattern with *", Args: operands(2)}
	o := orderFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		source, pattern := args[0], args[1]
		if err := cmp.Or(atMost(maxHost, "PATTERN", pattern), o.checkTimeout()); err != nil {
			return err
		}
		t, err := g.target(source, openRootToRead)
		if err != nil {
			return err
		}
		defer t.Store.Close()
		count, err := t.gate().Retire(cmd.Context(), whoAmI(), pattern, o.timeout)
		switch {
		case err != nil:
			return err
		case o.asJSON:
			return printJSON(map[string]any{"source": source, "retired": pattern, "hosts": count})
		case strings.Contains(pattern, "*"):
			show.Line(os.Stdout, "%s no longer expects %s matching %s. One that sends again counts as new.", source, words.Count(int64(count), "host"), words.Host(pattern))
		default:
			show.Line(os.Stdout, "%s no longer expects host %s. If it sends again, it counts as new.", source, words.Host(pattern))
		}
		return nil
	}
	return cmd
}

func atMost(limit int, name, text string) error {
	if n := utf8.RuneCountInString(text); n > limit {
		return fmt.Errorf("%s has %d characters, and the limit is %d", name, n, limit)
	}
	return nil
}

// whoAmI falls back on the user's number, since a container's user may have no name.
func whoAmI() string {
	name := strconv.Itoa(os.Getuid())
	if u, err := user.Current(); err == nil {
		name = u.Username
	}
	host, _ := os.Hostname()
	return name + "@" + cmp.Or(host, "unknown")
}
