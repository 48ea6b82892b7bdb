package own

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/gate/internal/check"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/role"
	"github.com/hourgate/hourgate/internal/storage/catalog"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

// runCounter compares an hour with the producers' own count of their records.
func runCounter(ctx context.Context, env *role.Env, c config.OwnCheck, m *wire.Manifest) (event.Check, error) {
	if env.Source.Fields.Host == "" {
		c.HostLabel = "" // Only the totals can be compared.
	}
	counted, err := countedIn(ctx, env, c, m)
	if err != nil {
		return event.Check{}, err
	}
	rows, err := catalog.Catalog{Store: env.Store, Names: env.Names}.Hosts(m.Hour)
	if err != nil {
		return event.Check{}, err
	}
	landed, unique := map[string]int64{}, int64(0)
	for _, row := range rows {
		landed[row.Text("hostname")] += row.Count("count_unique")
		unique += row.Count("count_unique")
	}
	if unique != m.Stats.CountUnique {
		return event.Check{}, errors.New("the hour's rows in webrequest_sequence_stats are missing, or are not this revision's: recheck the hour")
	}
	result := check.Counter(c, counted.Hosts, landed)
	result.Message = oneLine(result.Message, maxMessage)
	return result, nil
}

// countedIn asks Prometheus once for each hour and question.
func countedIn(ctx context.Context, env *role.Env, c config.OwnCheck, m *wire.Manifest) (*wire.Counted, error) {
	name, query := env.Names.Counted(c.Name, m.Hour), m.Variables().Expand(c.Query)
	question := fmt.Sprintf("sha256:%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", c.Prometheus, query, c.HostLabel)))
	kept, err := store.Load[wire.Counted](env.Store, name)
	if err != nil && !errors.Is(err, store.ErrDamaged) {
		return nil, err
	} else if kept != nil && kept.Question == question {
		return kept, nil
	}

	end := (m.Hour + 1).Time()
	if env.Policy.Bounded() && time.Now().Before(end) {
		return nil, errors.New("the hour has not ended, so Prometheus cannot say how many records it has")
	}
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case <-time.After(time.Until(end.Add(c.Delay))):
	}
	counted := &wire.Counted{Question: question, AskedAt: time.Now().UTC()}
	if counted.Hosts, err = askPrometheus(ctx, c, query, end); err != nil {
		return nil, err
	}
	// This needs no fence: the answer that a deposed gate got is as good as its successor's.
	return counted, store.Put(env.Store, layout.Scratch, name, func(w store.Writer) error {
		_, err := w.Write(wire.Marshal(counted))
		return err
	})
}
