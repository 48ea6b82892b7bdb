package machine

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hourgate/hourgate/gate/internal/check"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/stats"
)

// host is what is remembered of a host between hours.
type host struct {
	// Present is the stretches of hours in which it has records, oldest first. Never empty.
	Present [][2]hour.Hour `json:"present"`
	// Latest is its latest record's second.
	Latest int64 `json:"latest"`
	// Usual is its share, from 0 to 1, of the last hour that it saw out.
	Usual float64 `json:"usual"`
	// Stranger says that it has had one record only. It is missed for two hours at most.
	Stranger bool `json:"stranger,omitempty"`
}

// find returns the index of the first stretch that ends at or after an hour.
func (o *host) find(h hour.Hour) (at int, within bool) {
	at, _ = slices.BinarySearchFunc(o.Present, h, func(s [2]hour.Hour, h hour.Hour) int { return cmp.Compare(s[1], h) })
	return at, at < len(o.Present) && o.Present[at][0] <= h
}

func (o *host) in(h hour.Hour) bool {
	_, within := o.find(h)
	return within
}

// neighbours returns the nearest other hours with records, or h itself where there is none.
func (o *host) neighbours(h hour.Hour) (before, after hour.Hour) {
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

func (o *host) add(h hour.Hour) {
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

func (o *host) lastHour() hour.Hour { return o.Present[len(o.Present)-1][1] }

// meetHosts notes who has records in an hour, and returns the hours whose gaps that could change.
func (m *Machine) meetHosts(h hour.Hour, sets *stats.Sets) (from, to hour.Hour) {
	from, to = h-1, h+1
	for name, latest := range sets.Hosts() {
		o := m.state.Hosts[name]
		if o == nil {
			o = &host{Present: [][2]hour.Hour{{h, h}}, Latest: latest, Stranger: true}
			m.state.Hosts[name] = o
		}
		// The same record comes twice if it was previewed.
		o.Stranger = o.Stranger && o.in(h) && o.Latest == latest && sets.RowsOf(name) == 1
		o.add(h)
		o.Latest = max(o.Latest, latest)
		before, after := o.neighbours(h)
		from, to = min(from, before), max(to, after)
	}
	if len(m.state.Hosts) > 2*m.Source.Limits.Hosts {
		m.forgetLeastHosts()
	}
	return max(from, m.state.Next-1-m.window()), to
}

// forgetLeastHosts keeps a flood of made-up names from pushing out the hosts that carry the traffic.
func (m *Machine) forgetLeastHosts() {
	hosts := m.state.Hosts
	maps.DeleteFunc(hosts, func(_ string, o *host) bool { return o.Stranger })
	if len(hosts) <= m.Source.Limits.Hosts {
		return
	}
	names := slices.SortedFunc(maps.Keys(hosts), func(a, b string) int {
		if !m.Source.ExpectsHosts() {
			return cmp.Or(cmp.Compare(hosts[b].Latest, hosts[a].Latest), cmp.Compare(a, b))
		}
		return cmp.Or(cmp.Compare(hosts[b].Usual, hosts[a].Usual), cmp.Compare(hosts[b].Latest, hosts[a].Latest), cmp.Compare(a, b))
	})
	for _, name := range names[m.Source.Limits.Hosts:] {
		delete(hosts, name)
	}
}

// forgetFlood forgets the names that came and went with an hour that had too many, so that nobody
// has to retire them.
func (m *Machine) forgetFlood(h hour.Hour, found wire.Findings) {
	maps.DeleteFunc(m.state.Hosts, func(_ string, o *host) bool {
		cameAndWent := o.lastHour() <= h && o.Present[0][0] >= h-1 && o.Latest < m.mark(h)
		return found.Unmeasured > 0 && cameAndWent || found.Strangers > check.MaxStrangers && o.Stranger && o.lastHour() <= h
	})
}

// ephemeralMemory is for how many hours an ephemeral host is remembered after its last record. If it comes
// back within them, what it lost meanwhile is counted.
const ephemeralMemory = 24

// pruneHosts keeps each fixed host's last stretch, so that one that stays silent stays known.
func (m *Machine) pruneHosts() {
	maps.DeleteFunc(m.state.Hosts, func(_ string, o *host) bool {
		return o.Stranger && !m.Keeps(o.lastHour()) || m.Source.Hosts == config.Ephemeral && o.lastHour() < m.state.Next-ephemeralMemory
	})
	maps.DeleteFunc(m.state.Deferred, func(h hour.Hour, _ *Book) bool { return !m.Keeps(h) })
	for _, o := range m.state.Hosts {
		for len(o.Present) > 1 && !m.Keeps(o.Present[0][1]) {
			o.Present = o.Present[1:]
		}
	}
}
