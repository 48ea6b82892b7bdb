package traffic

import (
	"time"
)

// Account counts what really happened to the requests made in one hour, whenever they were delivered. Tests
// compare hourgate's figures with it.
type Account struct {
	Hour time.Time // Its start, in UTC.

	Made       int64 // Requests that took a number.
	Lost       int64 // Of those, the ones that are never delivered.
	Duplicated int64 // The ones that are delivered twice.
	Restarts   int64

	// These count requests that were not lost, each once.
	Malformed, NoTime, BadRequests, Delayed int64
}

// Delivered is how many records the hour's requests gave.
func (a Account) Delivered() int64 { return a.Made - a.Lost + a.Duplicated }

func (a *Account) enter(d *delivery, lost bool) {
	a.Made++
	if lost {
		a.Lost++
		return
	}
	a.Duplicated += oneIf(d.twice)
	a.Malformed += oneIf(d.Malformed)
	a.NoTime += oneIf(d.NoTime)
	a.BadRequests += oneIf(d.BadRequest)
	a.Delayed += oneIf(d.Delivered.After(d.Time))
}

func oneIf(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}
