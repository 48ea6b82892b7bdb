package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/user"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/hourgate/hourgate/cmd/hourgate/internal/show"
	"github.com/hourgate/hourgate/event"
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

func rulingCommands(g *globals) []*cobra.Command {
	return []*cobra.Command{
		rulingCommand(g, wire.Accept, "Make an hour good in spite of its checks"),
		rulingCommand(g, wire.Reject, "Make an hour bad in spite of its checks"),
		rulingCommand(g, wire.Recheck, "Run an hour's checks again, and drop any accept or reject"),
		rulingCommand(g, wire.Close, "Stop waiting for the oldest open hour, and judge it as it stands"),
	}
}

func rulingCommand(g *globals, kind wire.CauseKind, short string) *cobra.Command {
	cmd := &cobra.Command{Use: string(kind) + " SOURCE HOUR --reason TEXT", Short: short, Args: operands(2)}
	o := orderFlags(cmd)
	cmd.Flags().StringVar(&o.reason, "reason", "", "why, for the record (required)")
	cmd.Flags().StringVar(&o.by, "by", "", "who, for the record (default user@host)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		h, err := hour.Parse(args[1])
		if err != nil {
			return err
		}
		cause := wire.Cause{Kind: kind, By: cmp.Or(strings.TrimSpace(o.by), whoAmI()), Reason: strings.TrimSpace(o.reason)}
		if cause.Reason == "" {
			return errors.New("say why with --reason TEXT: it is kept with the revision")
		}
		if err := cmp.Or(atMost(maxReason, "--reason", cause.Reason), atMost(maxBy, "--by", cause.By)); err != nil {
			return err
		}
		m, err := o.send(cmd, g, args[0], wire.Command{Cause: cause, Hour: h})
		if err != nil {
			return err
		}
		if m == nil {
			return errors.New("the gate answered, but made no revision")
		}
		if !o.asJSON {
			show.Verdict(os.Stdout, m)
		} else if err := printJSON(m); err != nil {
			return err
		}
		if kind != wire.Reject && m.Verdict() == event.Bad {
			return errNo
		}
		return nil
	}
	return cmd
}

func retireCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "retire SOURCE HOST", Short: "Stop expecting a host", Args: operands(2)}
	o := orderFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		source, host := args[0], args[1]
		if err := atMost(maxHost, "HOST", host); err != nil {
			return err
		}
		if _, err := o.send(cmd, g, source, wire.Command{Cause: wire.Cause{Kind: wire.Retire, By: whoAmI()}, Host: host}); err != nil {
			return err
		}
		if o.asJSON {
			return printJSON(map[string]string{"source": source, "retired": host})
		}
		show.Line(os.Stdout, "%s no longer expects host %s. If it sends again, it counts as new.", source, words.Host(host))
		return nil
	}
	return cmd
}

func (o *order) send(cmd *cobra.Command, g *globals, source string, c wire.Command) (*wire.Manifest, error) {
	if o.timeout <= 0 {
		return nil, errors.New("--timeout must be above 0")
	}
	t, err := g.target(source, openRootToRead)
	if err != nil {
		return nil, err
	}
	defer t.Store.Close()
	return operator.Gate{Kafka: t.config.Kafka, Source: t.source, Catalog: t.Catalog}.Do(cmd.Context(), c, o.timeout)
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
