package machine

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hourgate/hourgate/gate/internal/check"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/stats"
)

// Hosts remembers, from hour to hour, which hosts send records.
type Hosts struct {
	ByName map[string]*Host `json:"hosts"`
	source *config.Source
}

func (hs *Hosts) open(source *config.Source) {
	if hs.source = source; hs.ByName == nil {
		hs.ByName = map[string]*Host{}
	}
}

// record notes who has records in an hour, and returns the hours whose gaps that could change.
func (hs *Hosts) record(h hour.Hour, sets *stats.Sets) (from, to hour.Hour) {
	from, to = h-1, h+1
	for name, latest := range sets.Hosts() {
		o := hs.ByName[name]
		if o == nil {
			o = &Host{Present: [][2]hour.Hour{{h, h}}, Latest: latest, SeenOnce: true}
			hs.ByName[name] = o
		}
		// The same record comes twice if it was previewed.
		o.SeenOnce = o.SeenOnce && o.in(h) && o.Latest == latest && sets.RowsOf(name) == 1
		o.add(h)
		o.Latest = max(o.Latest, latest)
		before, after := o.Neighbours(h)
		from, to = min(from, before), max(to, after)
	}
	if len(hs.ByName) > 2*hs.source.Limits.Hosts {
		hs.forgetLeast()
	}
	return from, to
}

// forgetLeast keeps a flood of made-up names from pushing out the hosts that carry the traffic.
func (hs *Hosts) forgetLeast() {
	maps.DeleteFunc(hs.ByName, func(_ string, o *Host) bool { return o.SeenOnce })
	names := slices.SortedFunc(maps.Keys(hs.ByName), func(a, b string) int {
		return cmp.Or(cmp.Compare(hs.ByName[b].Latest, hs.ByName[a].Latest), cmp.Compare(a, b))
	})
	if hs.source.ExpectsHosts() {
		slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(hs.ByName[b].Usual, hs.ByName[a].Usual) })
	}
	for _, name := range names[min(len(names), hs.source.Limits.Hosts):] {
		delete(hs.ByName, name)
	}
}

// ephemeralMemory is for how many hours an ephemeral host is remembered after its last record. If it comes
// back within them, what it lost meanwhile is counted.
const ephemeralMemory = 24

// prune follows the close of an hour. It keeps each fixed host's last stretch, so that one that stays silent
// stays known. But it forgets the names that came and went with an hour that had too many, so that nobody
// has to retire them.
func (hs *Hosts) prune(h hour.Hour, found wire.Findings, needsSets func(hour.Hour) bool) {
	maps.DeleteFunc(hs.ByName, func(_ string, o *Host) bool {
		for len(o.Present) > 1 && !needsSets(o.Present[0][1]) {
			o.Present = o.Present[1:]
		}
		cameAndWent := o.LastHour() <= h && o.FirstHour() >= h-1 && o.Latest < hs.source.Readiness.GraceEnd(h)
		return found.Unmeasured > 0 && cameAndWent ||
			o.SeenOnce && (!needsSets(o.LastHour()) || found.SeenOnce > check.MaxSeenOnce && o.LastHour() <= h) ||
			hs.source.Hosts == config.Ephemeral && o.LastHour() <= h-ephemeralMemory
	})
}

// forgetUpTo forgets the hosts that have no record after an hour.
func (hs *Hosts) forgetUpTo(h hour.Hour) {
	maps.DeleteFunc(hs.ByName, func(_ string, o *Host) bool { return o.LastHour() <= h })
}

// retire forgets the host with a name, or else those that match it, with * for any text. One that comes back is new.
func (hs *Hosts) retire(pattern string) (count int) {
	before := len(hs.ByName)
	if delete(hs.ByName, pattern); len(hs.ByName) < before {
		return 1
	}
	expression, err := regexp.Compile(`(?s)^` + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, `.*`) + `$`)
	maps.DeleteFunc(hs.ByName, func(name string, _ *Host) bool { return err == nil && expression.MatchString(name) })
	return before - len(hs.ByName)
}

// medianTime is the latest second that half of the hosts have reached.
func (hs *Hosts) medianTime() int64 {
	var negated []int64
	for _, o := range hs.ByName {
		negated = append(negated, -o.Latest)
	}
	return -lowerMedian(negated)
}

type namedHost struct {
	name string
	*Host
}

// awaited returns, by name, the hosts that had records in an hour or the one before, and have not been seen
// past its grace. It leaves out a flood of names that were seen once.
func (hs *Hosts) awaited(h hour.Hour) (found []namedHost) {
	if !hs.source.ExpectsHosts() {
		return nil
	}
	for name, o := range hs.ByName {
		if o.Latest != 0 && o.Latest < hs.source.Readiness.GraceEnd(h) && (o.in(h) || o.in(h-1)) {
			found = append(found, namedHost{name, o})
		}
	}
	if regular := slices.DeleteFunc(slices.Clone(found), func(a namedHost) bool { return a.SeenOnce }); len(found)-len(regular) > check.MaxSeenOnce {
		found = regular
	}
	slices.SortFunc(found, func(a, b namedHost) int { return cmp.Compare(a.name, b.name) })
	return found
}

// noteShares learns from an hour that closes how much of the traffic each host usually sends.
func (hs *Hosts) noteShares(h hour.Hour, measured *Measurement) {
	shares := map[string]float64{}
	for _, r := range measured.Rows {
		shares[r.Host] += float64(r.CountActual) / float64(max(measured.Totals.CountActual, 1))
	}
	for name, share := range shares {
		// The hour in which a host stops says too little of it, unless nothing else is known.
		if o := hs.ByName[name]; o != nil && share > 0 && (o.Usual == 0 || o.Latest >= hs.source.Readiness.GraceEnd(h)) {
			o.Usual = share
		}
	}
}

// silent returns the known hosts that have no record in an hour, or stopped before its end. The busiest is first.
func (hs *Hosts) silent(h hour.Hour, end ending) (names []string) {
	if !hs.source.ExpectsHosts() {
		return nil
	}
	awaited := map[string]bool{}
	for _, a := range hs.awaited(h) {
		awaited[a.name] = true
	}
	for name, o := range hs.ByName {
		stopped := o.Latest != 0 && o.Latest < hs.source.Readiness.GraceEnd(h) && end.outlived(o.Latest)
		if (!o.SeenOnce || awaited[name]) && o.FirstHour() <= h && (!o.in(h) || stopped) {
			names = append(names, name)
		}
	}
	slices.SortFunc(names, func(a, b string) int {
		return cmp.Or(cmp.Compare(hs.ByName[b].Usual, hs.ByName[a].Usual), cmp.Compare(a, b))
	})
	return names
}

// percentOf is some hosts' share of the usual traffic.
func (hs *Hosts) percentOf(names []string) float64 {
	var usual float64
	for _, name := range names {
		usual += hs.ByName[name].Usual
	}
	return min(usual, 1) * 100
}
