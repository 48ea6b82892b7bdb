package gate

import (
	"log/slog"
	"slices"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/gate/internal/check"
	"github.com/hourgate/hourgate/gate/internal/measure"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/storage/catalog"
	"github.com/hourgate/hourgate/internal/wire"
)

// Preview returns a revision as a recheck would judge it if its figures stayed the same. It reads no records and
// changes nothing. The user's own checks are not run, and keep their last results.
func Preview(c catalog.Catalog, source *config.Source, m *wire.Manifest, log *slog.Logger) (*wire.Manifest, error) {
	past, err := measure.Baselines(c, source, m.Hour, log)
	if err != nil {
		return nil, err
	}
	next := m.Afresh()
	next.Checks = check.BuiltIn(source, next, past)
	for _, result := range m.Checks {
		if !slices.ContainsFunc(source.Checks.Own, func(own config.OwnCheck) bool { return own.Name == result.Name }) {
			continue
		}
		if check.WasExcused(result) {
			result.Status = event.Fail
		}
		next.Checks = append(next.Checks, result)
	}
	check.Conclude(next, time.Now())
	return next, nil
}
