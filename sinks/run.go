// Package sinks reacts to the hours that the gate publishes, by running loaders.
package sinks

import (
	"context"
	"errors"

	"github.com/hourgate/hourgate/internal/role"
)

// Run runs one source's loaders, and returns nil when ctx ends.
func Run(context.Context, *role.Env) error { return errors.ErrUnsupported }

// Launch is the body of the hidden command `hourgate launch`.
func Launch(context.Context) error { return errors.ErrUnsupported }
