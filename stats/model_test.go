package stats

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
)

// model is one host whose every record is known. Times are seconds from noon.
type model struct {
	*rand.Rand
	rate, from, to float64
	processes      []process
	faults         []func(*request)
}

type process struct {
	id       string
	from, to float64
	first    uint64
}

type request struct {
	at, dated float64 // When it was numbered, and what it says.
	nth       int     // Within its process.
	process   *process
	copies    int
	untimed   bool
}

// newModel lasts up to four hours around noon, and less at a high rate.
func newModel(seed uint64, leastRate, mostRate float64) *model {
	m := &model{Rand: rand.New(rand.NewPCG(seed, 1))}
	m.rate = leastRate * math.Pow(mostRate/leastRate, m.Float64())
	m.to = min(max(8000/m.rate, 420), 7200)
	m.from = -m.to
	m.processes = []process{{from: m.from, to: m.to, first: 1e6 + m.Uint64N(1e10)}}
	return m
}

func (m *model) between(least, most float64) float64 { return least + (most-least)*m.Float64() }

func (m *model) fault(f func(*request)) { m.faults = append(m.faults, f) }

// restart ends the last process, and starts another after a pause, which may be negative.
func (m *model) restart(at, pause float64) {
	m.processes[len(m.processes)-1].to = at
	m.processes = append(m.processes, process{from: at + pause, to: m.to})
}

// identify gives out process ids, which recur after so many.
func (m *model) identify(distinct int) {
	for i := range m.processes {
		m.processes[i].id = strconv.Itoa(100 + i%distinct)
	}
}

func (m *model) lose(from, to, share float64) {
	m.fault(func(r *request) {
		if r.at >= from && r.at < to && m.Float64() < share {
			r.copies = 0
		}
	})
}

// outcome is the figures of all hours together.
type outcome struct{ missing, restarts, unique int64 }

// play returns the records by hour, and the truth. What a process lost after its last record that
// arrived is left out, and so is what was lost before the host was first seen: nothing shows it. Nor does
// anything show a lost 0 where no run is seen to start at 0 and one is seen to start at 1.
func (m *model) play() (hours map[int64]*Sets, truth outcome) {
	hours = map[int64]*Sets{}
	seenFirst, lostZeros := map[uint64]bool{}, int64(0)
	for i := range m.processes {
		p, lost, seen := &m.processes[i], int64(0), false
		r := new(request)
		for nth, at := 0, p.from; at < p.to; nth, at = nth+1, at+m.ExpFloat64()/m.rate {
			*r = request{at: at, dated: at, nth: nth, process: p, copies: 1}
			for _, f := range m.faults {
				f(r)
			}
			if r.copies == 0 {
				lost++
				continue
			}
			if seen || i > 0 {
				truth.missing += lost
			}
			if !seen && i > 0 {
				truth.restarts++
				seenFirst[p.first+uint64(nth)] = true
				if p.first == 0 && nth > 0 {
					lostZeros++
				}
			}
			lost, seen = 0, true
			truth.unique++
			second := noon + int64(math.Floor(r.dated))
			if hours[second/3600] == nil {
				hours[second/3600] = &Sets{}
			}
			for range r.copies {
				hours[second/3600].Series("h", p.id).Add(Record{Second: second, Timed: !r.untimed, Sequence: p.first + uint64(nth), Numbered: true})
			}
		}
	}
	if seenFirst[1] && !seenFirst[0] {
		truth.missing -= lostZeros
	}
	return hours, truth
}

// measureAll measures each hour with no more context than Measure asks for.
func measureAll(hours map[int64]*Sets) (total outcome, missingByHour []int64) {
	present := slices.Sorted(maps.Keys(hours))
	for h := present[0]; h <= present[len(present)-1]; h++ {
		own := &Sets{}
		var around []*Sets
		at, found := slices.BinarySearch(present, h)
		if at > 0 {
			around = append(around, hours[present[at-1]])
		}
		if found {
			own, at = hours[h], at+1
		}
		if at < len(present) {
			around = append(around, hours[present[at]])
		}
		var missing int64
		for _, row := range Measure("h", h*3600, own, around, func(Gap) {}) {
			missing += row.CountMissing
			total.restarts += row.CountRestarts
			total.unique += row.CountUnique
		}
		total.missing += missing
		missingByHour = append(missingByHour, missing)
	}
	return total, missingByHour
}
