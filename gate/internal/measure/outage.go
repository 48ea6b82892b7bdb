package measure

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/hourgate/hourgate/gate/internal/hoursets"
	"github.com/hourgate/hourgate/gate/internal/machine"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/stats"
)

const (
	// shortestSilence is in seconds. The sets cannot show a silence within a minute.
	shortestSilence = 60
	// leastExpected is the fewest records that a silence must be estimated to have lost for it to count as an
	// outage.
	leastExpected = 100
	// rateSpan is how many seconds before a silence are used to estimate the source's rate.
	rateSpan = 15 * 60
	// fewStrays is how many records may come between two silences without ending an outage, whatever its rate.
	fewStrays = 10
)

// pause is a time in which the source sent nothing, in Unix seconds and clipped to one hour.
type pause struct{ from, to int64 }

// numbering is the minutes of one host and process id, in order of time.
type numbering []stats.Minute

// outage measures the times at which the whole source sent nothing and may have lost records. A silence does
// not count if the sequence numbers carry on unbroken after it, or if the source was silent then last week
// too. It returns nil if the hour's statistics cannot show when its records came.
func (m *Measurer) outage(ask *machine.AskMeasurement, measured *machine.Measurement, own *hoursets.Hour) (*wire.Outage, error) {
	h := ask.Hour
	if !m.showsPauses(measured, &own.Sets) {
		return nil, nil
	}
	found, pauses := &wire.Outage{}, pausesIn(h, m.minutesOf(&own.Sets))
	if len(pauses) == 0 {
		return found, nil
	}
	earlier := m.lastHourWithRecords(h)
	numberings, err := m.numberingsAround(h, earlier, own)
	if err != nil {
		return nil, err
	}
	before, _, err := m.readable(earlier)
	if err != nil {
		return nil, err
	}
	lastWeek, err := m.lastWeek(h)
	if err != nil {
		return nil, err
	}
	// A few stray records can split one outage into several pauses. The later ones are still judged by the
	// rate from before the outage began.
	rate, since := rateAtStart(h, numberings, before), h.Start()
	var longest pause
	for _, p := range pauses {
		found.Silences = append(found.Silences, [2]int64{p.from - h.Start(), p.to - h.Start()})
		lost, length := unaccounted(numberings, p), float64(p.to-p.from)
		if lost > 0 && float64(recordsBetween(numberings, since, p.from)) <= max(fewStrays, rate*length/20) {
			lost = max(lost, rate*length)
		}
		rate, since = 0, p.to
		seconds, records := lastWeek.during(p, h)
		if lost < leastExpected || records < leastExpected || ask.EndsInput && p.to >= h.End() {
			continue
		}
		rate, found.Seconds = lost/length, found.Seconds+seconds
		if p.to-p.from > longest.to-longest.from {
			longest, found.From, found.To = p, time.Unix(p.from, 0).UTC(), time.Unix(p.to, 0).UTC()
		}
	}
	if since == h.End() {
		found.RateBefore = rate
	}
	return found, nil
}

// rateAtStart is the rate from before an outage that reaches into an hour, or 0. The manifest is that
// of the last hour with records, or nil.
func rateAtStart(h hour.Hour, all []numbering, before *wire.Manifest) float64 {
	lastHour := pause{from: h.Start() - 3600, to: h.Start()}
	if before == nil || before.Findings.Outage == nil {
		return 0
	} else if before.Hour == h-1 {
		return before.Findings.Outage.RateBefore
	}
	return max(before.Findings.Outage.RateBefore, unaccounted(all, lastHour)/3600)
}

func (m *Measurer) showsPauses(c *machine.Measurement, sets *stats.Sets) bool {
	if c.Totals.CountActual == 0 {
		return !m.Source.Checks.Empty // Otherwise the empty check reports the hour.
	}
	if c.Findings.Unnumbered { // The first release kept no minutes for records without a number.
		var placed int64
		for _, minute := range m.minutesOf(sets) {
			placed += minute.Count
		}
		if 100*placed < 99*(c.Totals.CountActual-c.Totals.CountIncomplete) {
			return false
		}
	}
	return 2*c.Findings.Unusable < c.Totals.CountActual
}

// minutesOf returns the minutes of all hosts, in no order. Records without a number are included only if the
// source has no sequence numbers.
func (m *Measurer) minutesOf(sets *stats.Sets) (minutes []stats.Minute) {
	for name := range sets.Hosts() {
		minutes = slices.AppendSeq(minutes, sets.Minutes(name))
	}
	if m.Source.Fields.Sequence == "" {
		minutes = slices.AppendSeq(minutes, sets.UnnumberedMinutes())
	}
	return minutes
}

func pausesIn(h hour.Hour, minutes []stats.Minute) (pauses []pause) {
	var busy [60]pause
	for _, minute := range minutes {
		b := &busy[(minute.From-h.Start())/60]
		b.from, b.to = min(cmp.Or(b.from, minute.From), minute.From), max(b.to, minute.To)
	}
	last := h.Start()
	for _, b := range append(busy[:], pause{from: h.End()}) {
		if b.from == 0 {
			continue
		}
		if b.from-last >= shortestSilence {
			pauses = append(pauses, pause{from: last, to: b.from})
		}
		last = b.to
	}
	return pauses
}

// lastHourWithRecords returns the latest hour before h that has records, or h-1 if none is known.
func (m *Measurer) lastHourWithRecords(h hour.Hour) hour.Hour {
	var earlier []hour.Hour
	for _, o := range m.State.ByName {
		if before, _ := o.Neighbours(h); before < h && m.isContext(before, h) {
			earlier = append(earlier, before)
		}
	}
	if len(earlier) == 0 {
		return h - 1
	}
	return slices.Max(earlier)
}

// numberingsAround returns the minutes around h of every host that has records in h or in the hour before.
func (m *Measurer) numberingsAround(h, before hour.Hour, own *hoursets.Hour) (all []numbering, err error) {
	other, err := m.sets(before)
	if err != nil {
		return nil, err
	}
	if m.Source.Fields.Sequence == "" {
		return m.wholeSource(h, own, other)
	}
	names := maps.Collect(own.Sets.Hosts())
	maps.Insert(names, other.Sets.Hosts())
	for _, name := range slices.Sorted(maps.Keys(names)) {
		around, err := m.context(name, h, nil)
		if err != nil {
			return nil, err
		}
		byProcess := map[string]numbering{}
		for _, sets := range append(around, &own.Sets) {
			for minute := range sets.Minutes(name) {
				byProcess[minute.Process] = append(byProcess[minute.Process], minute)
			}
		}
		for _, process := range slices.Sorted(maps.Keys(byProcess)) {
			all = append(all, oneOfEachMinute(byProcess[process]))
		}
		m.Cache.Trim()
	}
	return all, nil
}

// wholeSource is for a source without sequence numbers. It merges all the records around an hour into one
// numbering, which gives a rate but cannot prove that nothing was lost.
func (m *Measurer) wholeSource(h hour.Hour, own, before *hoursets.Hour) ([]numbering, error) {
	after, err := m.sets(h + 1)
	if err != nil {
		return nil, err
	}
	byIndex := map[int64]stats.Minute{}
	for _, minute := range slices.Concat(m.minutesOf(&before.Sets), m.minutesOf(&own.Sets), m.minutesOf(&after.Sets)) {
		all := byIndex[minute.From/60]
		byIndex[minute.From/60] = stats.Minute{From: min(cmp.Or(all.From, minute.From), minute.From), To: max(all.To, minute.To), Count: all.Count + minute.Count}
	}
	if len(byIndex) == 0 {
		return nil, nil
	}
	return []numbering{oneOfEachMinute(slices.Collect(maps.Values(byIndex)))}, nil
}

// oneOfEachMinute keeps the fuller of a minute that was both previewed and committed.
func oneOfEachMinute(n numbering) numbering {
	slices.SortFunc(n, func(a, b stats.Minute) int {
		return cmp.Or(cmp.Compare(a.From/60, b.From/60), cmp.Compare(b.Count, a.Count))
	})
	return slices.CompactFunc(n, func(a, b stats.Minute) bool { return a.From/60 == b.From/60 })
}

// split returns the minutes before a pause, and those after it.
func (n numbering) split(p pause) (before, after numbering) {
	at, _ := slices.BinarySearchFunc(n, p.to, func(m stats.Minute, second int64) int { return cmp.Compare(m.From, second) })
	return n[:at], n[at:]
}

// unaccounted estimates how many records a pause may have lost. If a host's counter carries on after the
// pause, the numbers that it skipped give the exact answer. Any other host that was sending is assumed to have
// kept its rate.
func unaccounted(all []numbering, p pause) (records float64) {
	var first, last int64
	for _, n := range all {
		if before, _ := n.split(p); len(before) > 0 {
			first, last = min(cmp.Or(first, n[0].From), n[0].From), max(last, before[len(before)-1].To)
		}
	}
	span := float64(min(max(last-first, rateSpan/3), rateSpan))
	var expected float64
	for _, n := range all {
		before, after := n.split(p)
		var recent float64
		for i := len(before) - 1; i >= 0 && before[i].To > last-rateSpan; i-- {
			recent += float64(before[i].Count)
		}
		if recent == 0 {
			continue
		}
		// A counter that started recently has replaced another, so its rate is measured over its own short
		// life.
		end, life := before[len(before)-1], min(span, max(float64(last-before[0].From), 60))
		expected += recent / span * float64(p.to-p.from)
		const missedRecords = 5
		switch {
		case len(after) > 0 && after[0].Lowest > end.Highest:
			records += float64(after[0].Lowest - end.Highest - 1)
		case len(after) > 0 && after[0].Lowest > end.Lowest: // The numbers overlap, so none were skipped.
		case float64(last-end.To) <= max(60, missedRecords*life/recent):
			records += recent / life * float64(p.to-p.from)
		}
	}
	return min(records, expected)
}

func recordsBetween(all []numbering, from, to int64) (records int64) {
	for _, n := range all {
		for _, minute := range n {
			if minute.From >= from && minute.To <= to {
				records += minute.Count
			}
		}
	}
	return records
}

// weekBefore is what is known of the same hour seven days earlier.
type weekBefore struct {
	records  int64
	silences [][2]int64
}

// lastWeek returns nil unless that hour is known, and lacked few of its records.
func (m *Measurer) lastWeek(h hour.Hour) (*weekBefore, error) {
	manifest, row, err := m.baseline(h - hour.Week)
	if row == nil && err == nil && !m.Source.Checks.Empty {
		if manifest, _, err = m.readable(h - hour.Week); manifest.IsGood() && manifest.Stats.CountActual == 0 {
			row = &manifest.Stats
		}
	}
	if row == nil {
		return nil, err
	}
	w := &weekBefore{records: row.CountUnique}
	if manifest != nil && manifest.Findings.Outage != nil {
		w.silences = manifest.Findings.Outage.Silences
	}
	return w, nil
}

// during returns for how many seconds of a pause the source was sending last week, and about how many
// records it sent. With no last week, all of the pause counts.
func (w *weekBefore) during(p pause, h hour.Hour) (seconds int64, records float64) {
	if seconds = p.to - p.from; w == nil {
		return seconds, leastExpected
	}
	from, to, busy := p.from-h.Start(), p.to-h.Start(), int64(3600)
	for _, s := range w.silences {
		busy -= s[1] - s[0]
		seconds -= max(0, min(to, s[1])-max(from, s[0]))
	}
	return seconds, float64(w.records) * float64(seconds) / float64(max(busy, 1))
}
