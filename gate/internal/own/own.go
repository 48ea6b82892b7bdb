// Package own runs the user's own checks.
package own

import (
	"context"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/role"
	"github.com/hourgate/hourgate/internal/wire"
)

// Run returns one result for each of the source's own checks, on a revision that is published.
func Run(_ context.Context, env *role.Env, _ *wire.Manifest) (results []event.Check) {
	for _, c := range env.Source.Checks.Own {
		results = append(results, event.Check{Name: c.Name, Status: event.Error, Message: "own checks cannot run yet"})
	}
	return results
}
