package main

import (
	"math"
	"slices"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/gate/internal/mock"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
)

// tick is how many seconds pass between fetches.
const tick = 5

// declaration is a rule's announcement that an hour is ready, with its verdict if it gives one.
type declaration struct {
	at      int32
	verdict event.Verdict
	percent float64 // The loss that the rule saw.
	failed  []event.Check
	holds   func(*record) bool
}

// declarations are by hour, in order.
type declarations [judgedHours][]declaration

// playback drives a deployment, and the watermark beside it, through one trace.
type playback struct {
	*world
	source     *config.Source
	deployment *mock.Deployment
	unread     [][]*record // By partition.
	appended   []int32
	now        int32

	gate      declarations
	watermark *watermark
	counters  counters
}

func play(w *world, source *config.Source, records []record) (*playback, error) {
	deployment, err := mock.New(mock.Options{Source: source, Partitions: w.partitions, Start: origin})
	if err != nil {
		return nil, err
	}
	p := &playback{
		world: w, source: source, unread: make([][]*record, w.partitions), appended: make([]int32, w.partitions),
		deployment: deployment, watermark: newWatermark(source.Readiness, w.partitions),
	}
	p.deployment.Gate.OnPublish = p.noteVerdict
	if w.scrapeEvery > 0 {
		p.counters = counters{check: source.Checks.Own[0], samples: w.scrape(records)}
	}
	var junk *mock.Partition
	if w.junkEvery > 0 {
		junk = p.deployment.AddPartition()
	}
	text := make([]byte, 0, 96*len(records))
	for _, due := range byTick(records) {
		for _, r := range due {
			start := len(text)
			text = w.appendJSON(text, r)
			p.deployment.Partitions[r.partition].Append(text[start:], timeAt(p.now))
			r.offset = min(r.offset, p.appended[r.partition])
			p.appended[r.partition]++
			p.unread[r.partition] = append(p.unread[r.partition], r)
		}
		if junk != nil && p.now%int32(w.junkEvery) == 0 {
			junk.Append([]byte(`{"ping":1}`), timeAt(p.now))
		}
		p.now += tick
		p.applyOutages()
		if err := p.counters.answer(p.deployment, p.now); err != nil {
			return nil, err
		}
		if err := p.deployment.Advance(tick * time.Second); err != nil {
			return nil, err
		}
		p.noteReads()
	}
	return p, nil
}

// byTick sorts deliveries by the tick at whose end they have happened.
func byTick(records []record) [][]*record {
	ticks := make([][]*record, traceLength/tick)
	add := func(r *record, at int32) {
		if at <= traceLength {
			ticks[(at-1)/tick] = append(ticks[(at-1)/tick], r)
		}
	}
	for i := range records {
		r := &records[i]
		add(r, r.delivered)
		if r.delivered != never && r.repeated != never {
			add(r, r.delivered+r.repeated)
		}
	}
	return ticks
}

func (p *playback) applyOutages() {
	for _, o := range p.outages {
		if now, partition := float64(p.now), p.deployment.Partitions[o.partition]; now >= o.from {
			usual := float64(p.appended[o.partition]) / now * tick
			partition.Paused, partition.Budget = o.holds(now), int(math.Ceil(usual*o.speed))+1
		}
	}
}

func (p *playback) noteReads() {
	for i, partition := range p.deployment.Partitions[:p.partitions] {
		read := len(p.unread[i]) - partition.Lag()
		for _, r := range p.unread[i][:read] {
			r.read = min(r.read, p.now)
		}
		p.watermark.fetched(i, p.unread[i][:read], partition.Lag(), p.now)
		p.unread[i] = p.unread[i][read:]
	}
	p.watermark.advance(p.now)
}

func (p *playback) noteVerdict(m *wire.Manifest) {
	if h := m.Hour - hour.OfUnix(origin.Unix()); h >= 0 && h < judgedHours && m.Verdict() != event.Pending {
		ends := make([]int64, len(p.deployment.Partitions))
		for _, f := range m.Files {
			ends[f.Offsets.Number] = max(ends[f.Offsets.Number], f.Offsets.To)
		}
		p.gate[h] = append(p.gate[h], declaration{
			at: p.now, verdict: m.Verdict(), percent: m.Stats.PercentMissing,
			failed: slices.DeleteFunc(slices.Clone(m.Checks), func(c event.Check) bool { return c.Status != event.Fail }),
			holds:  func(r *record) bool { return int64(r.offset) < ends[r.partition] },
		})
	}
}
