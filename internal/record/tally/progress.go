package tally

import (
	"time"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/stats"
)

// Time is the partition's time in Unix seconds, or 0 if it has none yet.
func (t *Tally) Time(now time.Time) int64 { return t.clock.currentTime(now) }

// TimeOf returns a record's own time without counting it, or 0.
func (t *Tally) TimeOf(value []byte, now time.Time) int64 {
	if t.scan(value) != nil || !t.usable(&t.record, now) {
		return 0
	}
	return t.record.Time.Second
}

// Assume sets the time at which to file messages that have none, until the partition has a time of its own.
func (t *Tally) Assume(second int64) { t.clock.assumed = second }

// Empty reports whether there is no message to commit.
func (t *Tally) Empty() bool { return len(t.segments) == 0 }

// Due reports whether to commit now, given the size of the open segments.
func (t *Tally) Due(size int64, now time.Time) bool {
	if t.Empty() {
		return false
	}
	if size >= int64(t.source.Commit.Size) || now.Sub(t.begun) >= t.source.Commit.Age {
		return true
	}
	if t.whole {
		return false
	}
	partition := t.Time(now)
	for _, s := range t.segments {
		graceEnd := s.Hour.End() + t.grace()
		passed := t.committed < graceEnd && partition >= graceEnd
		if passed || now.Unix() >= s.Hour.End() && now.Sub(s.lastRead) >= t.source.Readiness.IdleAfter {
			return true
		}
	}
	return false
}

func (t *Tally) grace() int64 { return int64(t.source.Readiness.Grace / time.Second) }

// Commit describes the open segments, by slot, and starts afresh. The caller adds where they are
// in Kafka and in staging.
func (t *Tally) Commit(now time.Time) *wire.Commit {
	t.addPending()
	c := &wire.Commit{Progress: t.progress(now)}
	for _, s := range t.segments {
		c.Segments = append(c.Segments, s.Segment)
	}
	for _, h := range t.hosts.byName {
		h.segment, h.series = nil, nil
	}
	t.clock.furthest = 0
	t.committed, t.segments, t.containers, t.preview, t.urgent = c.Time, nil, 0, nil, false
	return c
}

// Urgent reports whether the gate may be waiting for the next report.
func (t *Tally) Urgent() bool { return t.urgent }

// Report describes what is not committed. The caller adds where that is in Kafka.
func (t *Tally) Report(now time.Time) *wire.Report {
	r := &wire.Report{Progress: t.progress(now), Uncommitted: map[hour.Hour]int64{}, Preview: t.preview, Hints: t.scanner.Hints()}
	for _, s := range t.segments {
		r.Uncommitted[s.Hour] += s.File.Records
	}
	t.preview, t.urgent = nil, false
	return r
}

func (t *Tally) progress(now time.Time) wire.Progress {
	second := t.Time(now)
	return wire.Progress{
		Time: second, Lead: t.clock.lead, Claimed: t.clock.claimed, Furthest: t.clock.furthest,
		FirstTime: lowerMedian(t.clock.first), Earliest: t.clock.earliest, At: now.UTC(),
	}
}

// addToPreview copies a row into the next report's preview. The preview holds each host's first rows of an
// hour, up to the first one that is dated after the grace period. From those the gate can tell, without
// waiting for a commit, that the host has finished the hour before.
func (t *Tally) addToPreview(h *host, in hour.Hour, row stats.Record) {
	if t.whole || in == h.passed-1 { // A late record of the previous hour must not restart the preview.
		return
	}
	if t.preview == nil {
		t.preview, t.previewed = map[hour.Hour]*stats.Sets{}, 0
	}
	if !h.seenTwice {
		if t.previewed++; t.previewed > maxPreviewed {
			return
		}
	}
	if t.preview[in] == nil {
		t.preview[in] = &stats.Sets{}
	}
	t.preview[in].Series(h.name, h.process).Add(row)
	if row.Second >= in.Start()+t.grace() {
		h.passed, t.urgent = in, true
	}
}
