package machine

import (
	"cmp"
	"slices"

	"github.com/hourgate/hourgate/internal/hour"
)

// Host is what is remembered of a host between hours.
type Host struct {
	// Present is the stretches of hours in which it has records, oldest first. Never empty.
	Present [][2]hour.Hour `json:"present"`
	// Latest is its latest record's second.
	Latest int64 `json:"latest"`
	// Usual is its share, from 0 to 1, of the last hour that it saw out.
	Usual float64 `json:"usual"`
	// SeenOnce says that it has had one record only. It is missed for two hours at most.
	SeenOnce bool `json:"stranger,omitempty"`
}

// find returns the index of the first stretch that ends at or after an hour.
func (o *Host) find(h hour.Hour) (at int, within bool) {
	at, _ = slices.BinarySearchFunc(o.Present, h, func(s [2]hour.Hour, h hour.Hour) int { return cmp.Compare(s[1], h) })
	return at, at < len(o.Present) && o.Present[at][0] <= h
}

func (o *Host) in(h hour.Hour) bool {
	_, within := o.find(h)
	return within
}

// Neighbours returns the nearest other hours with records, or h itself where there is none.
func (o *Host) Neighbours(h hour.Hour) (before, after hour.Hour) {
	before, after = h, h
	if at, within := o.find(h - 1); within {
		before = h - 1
	} else if at > 0 {
		before = o.Present[at-1][1]
	}
	if at, _ := o.find(h + 1); at < len(o.Present) {
		after = max(o.Present[at][0], h+1)
	}
	return before, after
}

func (o *Host) add(h hour.Hour) {
	at, within := o.find(h)
	if within {
		return
	}
	o.Present = slices.Insert(o.Present, at, [2]hour.Hour{h, h})
	for _, i := range []int{at, at - 1} {
		if i >= 0 && i+1 < len(o.Present) && o.Present[i][1]+1 == o.Present[i+1][0] {
			o.Present[i][1] = o.Present[i+1][1]
			o.Present = slices.Delete(o.Present, i+1, i+2)
		}
	}
}

// FirstHour is the earliest that is remembered to have records of the host.
func (o *Host) FirstHour() hour.Hour { return o.Present[0][0] }

// LastHour is the latest that has any.
func (o *Host) LastHour() hour.Hour { return o.Present[len(o.Present)-1][1] }
