package wire

import (
	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
)

// History is the hourly figures that were imported from another system.
type History struct {
	V1
	Hours map[hour.Hour]event.Stats `json:"hours"`
}

// MaxHistory is the most hours in a History: over eleven years.
const MaxHistory = 100_000
