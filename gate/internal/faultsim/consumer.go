package main

import (
	"fmt"
	"time"

	"github.com/hourgate/hourgate/internal/record/tally"
	"github.com/hourgate/hourgate/internal/wire"
)

// worker imports one partition. It drives the real Tally as the consumer's worker does.
type worker struct {
	*process
	partition *partition
	source    *dataLog
	claim     int

	committed wire.Position
	next      int64 // Offsets from committed.Offset up to it are in tally and open.
	tally     *tally.Tally
	open      []*segment // By the tally's slots.
	size      int64

	started, idleSince time.Time
}

// startWorker claims a partition, and goes on from its last commit.
func (p *process) startWorker(part *partition) (*worker, error) {
	w := &worker{process: p, partition: part, source: part.log, started: p.now}
	at, marked := wire.OffsetMetadata{Position: p.origin.StartOf(part.Partition)}, false
	if err := p.call("claim", part.Label(), func() error {
		part.owner++
		if w.claim, marked = part.owner, part.mark != nil; marked {
			at = *part.mark
		}
		return nil
	}); err != nil {
		return nil, err
	}
	p.oracle.calmSince = p.second()
	w.committed, w.next, w.tally = at.Position, at.Offset, tally.New(p.source, at.Time, false)
	switch id := w.source.topicID; {
	case at.TopicID != "" && at.TopicID != id:
		return w, w.jump(wire.Position{TopicID: id, Epoch: at.Epoch + 1}, fmt.Sprintf("topic %s was deleted and made again", part.Topic))
	case !marked:
		c := w.tally.Commit(p.now)
		c.To = wire.Position{TopicID: id, Epoch: at.Epoch, Offset: at.Offset}
		return w, w.send(&wire.Message{Commit: c}, nil)
	}
	return w, nil
}

// step is a tick's worth of fetches, each followed by a report.
func (w *worker) step() error {
	if w.second() < w.partition.downUntil {
		w.idleSince = time.Time{}
		return nil
	}
	for range w.pace.fetches {
		if err := w.fetch(); err != nil || w.next == w.source.end() {
			return err
		}
	}
	return nil
}

func (w *worker) fetch() error {
	var fetched []*record
	if err := w.call("fetch", w.partition.Label(), func() error {
		fetched = w.source.records[w.next:min(w.source.end(), w.next+w.pace.records)]
		return nil
	}); err != nil {
		return err
	}
	if w.source != w.partition.log {
		if err := w.commit(); err != nil {
			return err
		}
		return fmt.Errorf("topic %s was made again", w.partition.Topic)
	}
	if to := w.committed; w.next < w.source.start {
		to.Offset = w.source.start
		return w.jump(to, fmt.Sprintf("offsets %d to %d of %s were deleted before they were read", w.next, to.Offset-1, w.partition.Label()))
	}
	now := w.now
	if len(fetched) > 0 && w.findTime(fetched, now) {
		if err := w.land(fetched, now); err != nil {
			return err
		}
	}
	if len(fetched) > 0 || w.next < w.source.end() {
		w.idleSince = time.Time{}
	}
	if w.idleSince.IsZero() && w.next == w.source.end() {
		w.idleSince = now
	}
	if w.tally.Due(w.size, now) {
		if err := w.commit(); err != nil {
			return err
		}
	}
	return w.report(now)
}

// findTime reports false while it is worth waiting for a record by which to place those that have no time.
func (w *worker) findTime(fetched []*record, now time.Time) bool {
	if second := w.tally.Time(now); second != 0 {
		w.anyTime = second
		return true
	}
	for _, r := range fetched {
		if second := w.tally.TimeOf(r.value(), now); second != 0 {
			w.anyTime = second
			break
		}
	}
	w.tally.Assume(w.anyTime)
	return w.anyTime != 0 || now.Sub(w.started) >= w.process.source.Readiness.IdleAfter
}

func (w *worker) land(fetched []*record, now time.Time) error {
	for _, r := range fetched {
		if w.tally.Full() {
			if err := w.commit(); err != nil {
				return err
			}
		}
		line := r.value()
		place := w.tally.Add(line, w.next, time.Unix(w.fleet.timestamp(r), 0), now)
		if place.Slot == len(w.open) {
			w.open = append(w.open, &segment{refused: place.Quarantine != nil})
		}
		if place.Quarantine != nil {
			line = quarantineLine(w.partition.Partition, w.next, place.Quarantine, line)
		}
		s := w.open[place.Slot]
		s.records, s.lines = append(s.records, r), append(append(s.lines, line...), '\n')
		w.next, w.size = w.next+1, w.size+int64(len(line))
	}
	return nil
}

func (w *worker) report(now time.Time) error {
	r := w.tally.Report(now)
	r.Partition, r.From, r.Next, r.End = w.partition.Partition, w.committed, w.next, w.source.end()
	if !w.idleSince.IsZero() {
		r.Idle = now.Sub(w.idleSince)
	}
	return w.call("report", w.partition.Label(), func() error { w.kafka.send(&wire.Message{Report: r}); return nil })
}
