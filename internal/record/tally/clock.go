package tally

import (
	"cmp"
	"slices"
	"time"
)

// clock keeps a partition's time, in Unix seconds.
//
// Each host votes with the time of its last record, and the hosts that were seen only once share one
// vote. A vote expires when the log has moved on without its host. The time is the lower median of the
// votes, but no later than the wall clock, and at most one step past the second-latest record.
type clock struct {
	step       int64 // How far one record can move the time ahead.
	voteExpiry int64 // How far the log must move on for a vote to expire.

	voters    []*host
	newcomers []*host // The latest hosts that were seen once, oldest first.
	// age is how far the log has moved on. Each host measures it on its own clock, so that a wrong
	// clock measures it as well as a right one, and a backlog ages as it did live.
	age     int64
	records int64 // Of hosts with a vote of their own.
	// crowd is the furthest that the shared vote has come. It ages the log as a host's clock does.
	crowd vote

	// These are as last worked out. Lead is the upper median, and claimed the lower without the step's limit.
	time, lead, claimed int64
	furthest            int64   // The latest time since the last commit.
	assumed             int64   // Stands in until there is a time.
	since               int     // Records since then.
	earliest            int64   // Among the opening records.
	first               []int64 // The first few records' times.

	votes, shared []int64 // Scratch.
}

// vote is a host's last record with a time.
type vote struct {
	time int64
	// expected is the time of the record before, plus the wall time between reading the two.
	expected     int64
	readAt       int64
	age, records int64 // The clock's, at that record.
	voting       bool  // The host is among the voters.
}

const (
	// sample is how many records stand for the start of the log, or for the hosts seen once.
	sample = 31
	// opening is how many records say where the log begins. One might be wild, and later ones from a
	// clock that has since fallen back.
	opening = 3
	// outspoken is how many records must come without a host before its vote can expire. Without
	// it, one host of a sparse source would often be the only voter.
	outspoken = 8
	// patience is how many times longer a vote lasts while fewer come.
	patience = 5
)

func (c *clock) saw(h *host, second int64, now time.Time) {
	if h.time == 0 {
		h.expected = c.time
		c.newcomers = append(slices.Delete(c.newcomers, 0, max(0, len(c.newcomers)+1-sample)), h)
	} else {
		if second < h.time-c.step { // Note how far the partition came, before this may take it back.
			c.roughly(now)
		}
		waited := now.Unix() - h.readAt
		h.expected = h.time + waited
		// A clock that jumps must not age the log by much.
		c.age = max(c.age, h.age+min(second-h.time, waited+c.voteExpiry/2))
		c.records++
		if !h.voting {
			h.voting, c.voters = true, append(c.voters, h)
		}
	}
	h.time, h.readAt, h.age, h.records = second, now.Unix(), c.age, c.records
	c.since++
	if len(c.first) < opening {
		c.earliest = min(cmp.Or(c.earliest, second), second)
	}
	if len(c.first) < sample {
		c.first = append(c.first, second)
	}
}

func (c *clock) hasExpired(h *host) bool {
	silent := c.age - h.age
	return silent > c.voteExpiry && c.records-h.records >= outspoken || silent > patience*c.voteExpiry
}

// roughly is exactly at a cost that does not grow with the number of hosts.
func (c *clock) roughly(now time.Time) int64 {
	if c.since > (len(c.voters)+len(c.newcomers))/4 {
		c.exactly(now)
	}
	return cmp.Or(c.time, c.assumed)
}

func (c *clock) exactly(now time.Time) int64 {
	if c.since == 0 {
		return c.time
	}
	c.since = 0
	c.dropExpiredVotes()
	var latest twoLatest
	c.votes, c.shared = c.votes[:0], c.shared[:0]
	for _, h := range c.voters {
		c.votes = append(c.votes, h.time)
		latest.add(h)
	}
	for _, h := range c.newcomers {
		c.shared = append(c.shared, h.time)
		latest.add(h)
	}
	if len(c.shared) > 0 {
		shared := lowerMedian(c.shared)
		c.votes = append(c.votes, shared)
		if c.crowd.time != 0 {
			c.age = max(c.age, c.crowd.age+min(shared-c.crowd.time, c.voteExpiry/2))
		}
		c.crowd.time, c.crowd.age = max(c.crowd.time, shared), c.age
	}
	c.claimed = min(lowerMedian(c.votes), now.Unix())
	c.time, c.lead = c.claimed, min(c.votes[len(c.votes)/2], now.Unix())
	if latest.second != 0 {
		c.time, c.lead = min(c.time, latest.second+c.step), min(c.lead, latest.second+c.step)
	}
	c.furthest = max(c.furthest, c.time)
	return c.time
}

func (c *clock) dropExpiredVotes() {
	c.newcomers = slices.DeleteFunc(c.newcomers, func(h *host) bool { return h.voting || c.hasExpired(h) })
	c.voters = slices.DeleteFunc(c.voters, func(h *host) bool {
		if c.hasExpired(h) {
			h.voting, h.passed = false, 0
		}
		return !h.voting
	})
}

// twoLatest finds the second-latest time among some hosts' last two records.
type twoLatest struct{ first, second int64 }

func (t *twoLatest) add(h *host) {
	for _, second := range [...]int64{h.time, h.expected} {
		t.first, t.second = max(t.first, second), max(t.second, min(t.first, second))
	}
}

// lowerMedian sorts its argument, and is 0 for none.
func lowerMedian(seconds []int64) int64 {
	if len(seconds) == 0 {
		return 0
	}
	slices.Sort(seconds)
	return seconds[(len(seconds)-1)/2]
}
