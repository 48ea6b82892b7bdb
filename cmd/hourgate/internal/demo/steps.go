package demo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hourgate/hourgate/cmd/hourgate/internal/show"
	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/ops/history"
	"github.com/hourgate/hourgate/internal/record/traffic"
	"github.com/hourgate/hourgate/internal/storage/catalog"
	"github.com/hourgate/hourgate/internal/words"
)

// step is one move in the scene of an hour.
type step func(ctx context.Context, p *player, h hour.Hour) error

func say(text string) step {
	return func(_ context.Context, p *player, _ hour.Hour) error {
		_, err := fmt.Fprintf(p.out, "\n%s\n\n", text)
		return err
	}
}

func sendUntil(offset time.Duration) step {
	return func(ctx context.Context, p *player, h hour.Hour) error { return p.sendUntil(ctx, h.Time().Add(offset)) }
}

// await prints events until the hour has the one wanted. A failure that is not allowed is an error.
func await(want event.Type, allowed ...event.Type) step {
	allowed = append(allowed, event.PartitionReady, event.PartitionGood)
	return func(ctx context.Context, p *player, h hour.Hour) error {
		arrived := errors.New("arrived")
		err := p.printEvents(ctx, func(e event.Event) error {
			switch {
			case e.Subject != h.String():
			case e.Type == want:
				return arrived
			case !slices.Contains(allowed, e.Type):
				return fmt.Errorf("got %s", e.Type)
			}
			return nil
		})
		if errors.Is(err, arrived) {
			return nil
		}
		return fmt.Errorf("wait for %s: %w", want, err)
	}
}

// awaitHost returns once the hour waits for that host alone.
func awaitHost(number int) step {
	name := traffic.HostName(number)
	return func(ctx context.Context, p *player, h hour.Hour) error {
		for {
			report, err := p.report(h)
			if err != nil {
				return err
			}
			if waits := report.Hours[0].WaitsFor; len(waits) == 1 && strings.HasPrefix(waits[0], "host "+name) {
				return nil
			}
			select {
			case <-ctx.Done():
				return fmt.Errorf("wait for the status to name %s: %w", name, ctx.Err())
			case <-time.After(100 * time.Millisecond):
			}
		}
	}
}

func status(hostRows int) step {
	return func(_ context.Context, p *player, h hour.Hour) error {
		report, err := p.report(h)
		if err != nil {
			return err
		}
		fmt.Fprintf(p.out, "\n$ hourgate status %s %s --hosts %d\n", p.env.Source.Name, h, hostRows)
		show.Details(p.out, report, hostRows)
		return nil
	}
}

// classicView prints the hour's classic figures, as batch SQL gives them, beside those that the checks use.
func classicView(_ context.Context, p *player, h hour.Hour) error {
	report, err := p.report(h)
	if err != nil {
		return err
	}
	s := report.Hours[0].Manifest.Stats
	fmt.Fprintf(p.out, "\nThe classic columns count %s as lost. hourgate finds %s, and %s missing.\n",
		words.Count(s.CountLost, "record"), words.Count(s.CountRestarts, "restart"), words.Number(s.CountMissing))
	return nil
}

// importLastWeek gives the hour a baseline: the fleet at its usual rate.
func importLastWeek(_ context.Context, p *player, h hour.Hour) error {
	file := fmt.Sprintf("hour,count_actual,count_lost\n%s,%d,0\n", h-hour.Week, rate*3600)
	summary, err := history.Import(catalog.Catalog{Store: p.env.Store, Names: p.env.Names}, p.env.Source, strings.NewReader(file))
	if err != nil {
		return err
	}
	fmt.Fprintf(p.out, "$ hourgate history import %s - <<END\n%sEND\n%s\n\n", p.env.Source.Name, file, strings.Join(summary.Sentences(), "\n"))
	return nil
}
