package traffic

import (
	"errors"
	"fmt"
	"math"
	"time"
)

// The limits of a Plan.
const (
	MaxHosts    = 100_000
	MaxRate     = 1e8
	MaxDuration = 366 * 24 * time.Hour
)

// Plan describes the traffic. Requests are evenly spaced in time, and the hosts take them in turn.
type Plan struct {
	Seed        uint64
	Start       time.Time
	Duration    time.Duration
	Hosts       int
	Rate        float64 // Records a second, for the whole fleet.
	NoProcessID bool    // Write as varnishkafka does, with no server_pid, and not as haproxykafka.
	Faults      []Fault
}

// Requests is how many records the plan gives when it has no faults.
func (p Plan) Requests() int64 {
	// Subtracting 1e-6 keeps a rate such as 1/60 from gaining a record through floating-point error.
	return int64(math.Ceil(p.Duration.Seconds()*p.Rate - 1e-6))
}

func (p Plan) validate() error {
	switch {
	case p.Start.IsZero():
		return errors.New("traffic needs a start time")
	case p.Duration <= 0 || p.Duration > MaxDuration:
		return fmt.Errorf("duration %s: must be above 0 and at most 366 days", p.Duration)
	case p.Hosts < 1 || p.Hosts > MaxHosts:
		return fmt.Errorf("%d hosts: must be from 1 to %d", p.Hosts, MaxHosts)
	case !(p.Rate > 0 && p.Rate <= MaxRate):
		return fmt.Errorf("rate %v: must be above 0 and at most %.0f records a second", p.Rate, MaxRate)
	}
	for _, f := range p.Faults {
		if err := f.validate(p); err != nil {
			return fmt.Errorf("fault %s: %w", f.Kind, err)
		}
	}
	return nil
}
