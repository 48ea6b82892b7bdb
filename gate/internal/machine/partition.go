package machine

import (
	"cmp"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
)

// partition is one of Kafka's, as its consumer's commits and reports describe it. Times are those of records,
// in Unix seconds, and 0 if unknown.
type partition struct {
	// Cursor is the first offset that is not committed, and Time the partition's time there.
	wire.Cursor
	Time int64 `json:"time"`
	// Earliest and FirstTime are the earliest and the median time of its first few records.
	FirstTime int64 `json:"first_time,omitempty"`
	Earliest  int64 `json:"earliest,omitempty"`
	// Furthest is the latest time that it has had since an hour last closed without it.
	Furthest int64 `json:"furthest,omitempty"`
	// Lead is how far the later half of its hosts had come at the cursor.
	Lead    int64   `json:"lead,omitempty"`
	Traffic traffic `json:"traffic,omitzero"`
	// Missed is the ready hours that closed without it, and that it has yet to pass, oldest first.
	Missed []missedHour `json:"owes,omitempty"`
	// AfterFollowed is the offset after the last message that was left to another importer.
	AfterFollowed int64 `json:"after_followed,omitempty"`
	// Report is the furthest one from the cursor, or nil. AtEnd says that nothing was unread then.
	Report *wire.Report `json:"report,omitempty"`
	AtEnd  bool         `json:"at_end,omitempty"`
	// NeedsResync is where the consumer is, if that does not follow on from the cursor because commits
	// were lost. The partition's time then stands still until an operator runs resync.
	NeedsResync *wire.Position `json:"adrift,omitempty"`

	end int64 // As the brokers last gave it.
}

// continuesWith reports whether a commit goes on from the cursor. Taking another would skip or repeat offsets.
func (p *partition) continuesWith(c *wire.Commit) bool {
	if p.NeedsResync = nil; c.From != p.Position {
		p.NeedsResync, p.Report = &c.From, nil
	}
	return p.NeedsResync == nil
}

func (p *partition) commit(c *wire.Commit) {
	for _, s := range c.Segments {
		if s.Followed {
			p.AfterFollowed = max(p.AfterFollowed, s.File.Offsets.Last+1)
		}
	}
	if c.Break != "" {
		p.AfterFollowed = 0
	}
	if p.Position, p.Report = c.To, nil; c.Time != 0 {
		p.Traffic.add(c, p.Time)
		p.Time, p.Lead, p.Furthest = c.Time, c.Lead, max(p.Furthest, c.Furthest, c.Time)
	}
}

// report ignores one from a paused owner, or from a new owner that is reading the same offsets again.
func (p *partition) report(r *wire.Report) (taken bool) {
	if p.Before(r.From) { // Its commit would have come first.
		p.NeedsResync, p.Report = &r.From, nil
	}
	if r.From != p.Position || p.Report != nil && r.Next < p.Report.Next {
		return false
	}
	kept := *r
	kept.Preview, kept.Time = nil, cmp.Or(r.Time, p.latestTime())
	p.Report, p.NeedsResync, p.AtEnd = &kept, nil, r.Next >= r.End
	p.Furthest = max(p.Furthest, r.Furthest, r.Time)
	return true
}

func (p *partition) latestTime() int64 {
	if p.Report != nil {
		return p.Report.Time
	}
	return p.Time
}

func (p *partition) lead() int64 {
	if p.Report != nil {
		return max(p.Report.Time, p.Report.Lead)
	}
	return max(p.Time, p.Lead)
}

func (p *partition) uncommitted(h hour.Hour) int64 {
	if p.Report == nil {
		return 0
	}
	return p.Report.Uncommitted[h]
}

// timeFor is how far the partition has come with all its records of an hour committed. A clock
// that falls back to before the hour does not undo that. One that was fast, and is put right, does.
func (p *partition) timeFor(h hour.Hour) int64 {
	if p.uncommitted(h) > 0 {
		return p.Time
	}
	if p.latestTime() < h.Start() && p.Furthest >= h.End() {
		return p.Furthest
	}
	return p.latestTime()
}

// traffic is how many records a partition brought while its time moved on by so many seconds. It
// covers the last hour or two.
type traffic struct {
	Records int64 `json:"records"`
	Seconds int64 `json:"seconds"`
}

func (t *traffic) add(c *wire.Commit, timeBefore int64) {
	if timeBefore == 0 {
		timeBefore = c.FirstTime
	}
	moved := min(max(c.Time, c.Furthest)-timeBefore, 3600*int64(len(c.Segments)))
	if moved <= 0 && t.Seconds > 0 {
		return
	}
	t.Seconds += max(moved, 0)
	for _, s := range c.Segments {
		if s.Sets == nil {
			continue
		}
		for name, latest := range s.Sets.Hosts() {
			if latest != 0 {
				t.Records += s.Sets.RowsOf(name)
			}
		}
	}
	if t.Seconds > 2*3600 {
		t.Records, t.Seconds = t.Records/2, t.Seconds/2
	}
}

// recordsPerHour is 0 for a partition that has never had a record with a time.
func (p *partition) recordsPerHour() int64 {
	t := p.Traffic
	if r := p.Report; t.Records == 0 && r != nil && r.Time != 0 {
		t.Seconds = r.Time - r.FirstTime
		for _, n := range r.Uncommitted {
			t.Records += n
		}
	}
	return t.Records * 3600 / max(t.Seconds, 60)
}
