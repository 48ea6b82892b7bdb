package stats

import (
	"flag"
	"testing"
)

var seeds = flag.Uint64("seeds", 20, "how many hosts to draw for each property")

// A trait is something that befalls a host.
type trait func(*model)

func disordered(m *model) {
	spread := m.between(1, 25)
	m.fault(func(r *request) { r.dated = max(r.dated-spread*m.Float64(), r.process.from) })
}

// longRequests are numbered when they end, and dated when they began.
func longRequests(m *model) {
	share := m.between(0.001, 0.05)
	m.fault(func(r *request) {
		if began := r.dated - m.between(60, 1500); m.Float64() < share && began > r.process.from {
			r.dated = began
		}
	})
}

func scatteredLoss(m *model) { m.lose(m.from, m.to, m.between(0.001, 0.2)) }

func burst(m *model) {
	from := m.between(m.from/2, m.to/2)
	m.lose(from, from+m.between(1, m.to/3), 1)
}

func edgeLoss(m *model) { m.lose(-m.between(1, m.to/3), m.between(1, m.to/3), 1) }

func duplicates(m *model) {
	m.fault(func(r *request) {
		if m.IntN(20) == 0 {
			r.copies *= 2
		}
	})
}

func untimed(m *model) {
	m.fault(func(r *request) { r.untimed = m.IntN(50) == 0 })
}

func clockStepped(m *model) {
	at, by := m.between(m.from/2, m.to/2), m.between(-600, 600)
	m.fault(func(r *request) {
		if r.at > at {
			r.dated += by
		}
	})
}

func oneRestart(m *model) { m.restart(m.between(m.from/2, m.to/2), m.between(0, 60)) }

func twoRestarts(m *model) {
	m.restart(m.between(m.from/2, -90), m.between(0, 20))
	m.restart(m.between(90, m.to/2), m.between(0, 20))
}

// restartLoop has lives of over two minutes, so that no number is used twice within one.
func restartLoop(m *model) {
	for at := m.from / 2; at < m.to/2; at += m.between(130, 400) {
		m.restart(at, m.between(0, 5))
	}
}

func crashLoop(m *model) {
	for at := m.from / 2; at < m.to/2; at += m.between(6, 90) {
		m.restart(at, m.between(0, 5))
	}
}

func overlap(m *model) { m.restart(m.between(m.from/2, m.to/2), -m.between(1, m.to/3)) }

func ids(m *model)          { m.identify(len(m.processes)) }
func recurringIDs(m *model) { m.identify(2) }

func fromClock(m *model) {
	for i := range m.processes {
		m.processes[i].first = uint64(noon+int64(m.processes[i].from)) * clockStep
	}
}

func lostFirstNumbers(m *model) {
	lasts := m.between(1, 80)
	m.fault(func(r *request) {
		if r.process != &m.processes[0] && r.at < r.process.from+lasts {
			r.copies = 0
		}
	})
}

func TestProperties(t *testing.T) {
	type traits = []trait
	for _, c := range []struct {
		name   string
		traits traits
		// blurred says that runs with one id may use the same numbers at about the same time. The count
		// of the missing is then close, and restarts and records can hide.
		blurred bool
		busy    bool // One of the hosts serves thousands a second.
	}{
		{name: "disorder", traits: traits{disordered}},
		{name: "long requests", traits: traits{longRequests}},
		{name: "duplicates", traits: traits{duplicates, disordered}},
		{name: "untimed", traits: traits{untimed, disordered}},
		{name: "clock step", traits: traits{clockStepped}},
		{name: "scattered loss", traits: traits{scatteredLoss}},
		{name: "burst", traits: traits{burst}},
		{name: "edge loss", traits: traits{edgeLoss}},
		{name: "loss, disorder", traits: traits{edgeLoss, scatteredLoss, disordered, duplicates}},
		{name: "loss, long requests", traits: traits{edgeLoss, scatteredLoss, longRequests}, busy: true},
		{name: "burst, long requests", traits: traits{burst, longRequests}},
		{name: "loss, untimed", traits: traits{burst, untimed}},
		{name: "loss, clock step", traits: traits{burst, clockStepped}},
		{name: "restart", traits: traits{oneRestart}},
		{name: "restart, ids", traits: traits{oneRestart, ids}},
		{name: "restart, disorder", traits: traits{oneRestart, disordered, longRequests}},
		{name: "restart, untimed", traits: traits{oneRestart, untimed}},
		{name: "two restarts", traits: traits{twoRestarts}},
		{name: "two restarts, disorder", traits: traits{twoRestarts, disordered, longRequests}, blurred: true},
		{name: "loop", traits: traits{restartLoop}, blurred: true},
		{name: "loop, disorder", traits: traits{restartLoop, disordered}, blurred: true},
		{name: "loop, ids", traits: traits{restartLoop, ids}},
		{name: "loop, recurring ids", traits: traits{restartLoop, recurringIDs}},
		{name: "loop, from the clock", traits: traits{restartLoop, fromClock, disordered}, busy: true},
		{name: "crash loop", traits: traits{crashLoop, disordered}, blurred: true},
		{name: "crash loop, ids", traits: traits{crashLoop, ids}},
		{name: "crash loop, from the clock", traits: traits{crashLoop, fromClock}},
		{name: "overlap", traits: traits{overlap}},
		{name: "overlap, ids", traits: traits{overlap, ids, longRequests}},
		{name: "restart, scattered loss", traits: traits{oneRestart, scatteredLoss}, busy: true},
		{name: "restart, burst", traits: traits{oneRestart, burst}},
		{name: "restart, burst, ids", traits: traits{oneRestart, burst, ids}},
		{name: "restart, loss, from the clock", traits: traits{twoRestarts, fromClock, scatteredLoss}},
		{name: "two restarts, scattered loss", traits: traits{twoRestarts, scatteredLoss}, blurred: true},
		{name: "loop, scattered loss", traits: traits{restartLoop, scatteredLoss}, blurred: true},
		{name: "loop, scattered loss, ids", traits: traits{restartLoop, scatteredLoss, ids}},
		{name: "lost first numbers", traits: traits{oneRestart, lostFirstNumbers}, busy: true},
		{name: "lost first numbers, two restarts", traits: traits{twoRestarts, lostFirstNumbers}},
		{name: "lost first numbers, ids", traits: traits{twoRestarts, lostFirstNumbers, ids}},
	} {
		t.Run(c.name, func(t *testing.T) {
			for seed := range *seeds {
				m := newModel(seed, 1.0/200, 50)
				if seed == 0 && c.busy {
					m = newModel(seed, 1000, 2000)
				}
				for _, apply := range c.traits {
					apply(m)
				}
				hours, want := m.play()
				got, _ := measureAll(hours)
				off := max(got.missing-want.missing, want.missing-got.missing)
				if near := off <= 5+want.unique/200 && got.restarts > 0; got != want && (!c.blurred || !near) {
					t.Errorf("seed %d, %.3f a second: got %+v, want %+v", seed, m.rate, got, want)
				}
			}
		})
	}
}
