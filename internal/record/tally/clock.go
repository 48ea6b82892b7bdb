package tally

import (
	"cmp"
	"slices"
	"time"
)

// clock keeps a partition's time, in Unix seconds, by the vote that the package comment describes.
//
// The time is the lower median of the votes, with two caps. It is never ahead of the wall clock. It is also at
// most one step past the second-latest record, so that a single misdated record cannot move it far even when
// there is only one host.
type clock struct {
	step       int64 // How far one record can move the time ahead.
	voteExpiry int64 // How much age must grow, without a host, for its vote to expire.

	voters   []*host
	seenOnce []*host // The latest hosts that were seen once, oldest first.
	// age is how many seconds of record time have passed. Each host advances it by the difference between its
	// own consecutive records. So a clock that is set wrong measures it as well as a right one, and votes
	// expire in a backlog as they would have live.
	age     int64
	records int64 // Counts the records of hosts that have a vote of their own.
	// sharedVote is the latest time that the vote of the hosts seen once has reached. It advances age as a
	// host's own records do.
	sharedVote vote

	// These are the results of the last count of the votes. time is the partition's time. lead is the same
	// with the upper median, and claimed is the same without the cap of one step.
	time, lead, claimed int64
	furthest            int64   // The latest time since the last commit.
	assumed             int64   // Used in place of time while that is 0.
	since               int     // How many records have come since the votes were last counted.
	earliest            int64   // The earliest time among the first openingRecords records.
	first               []int64 // The first few records' times.

	votes, shared []int64 // Scratch.
}

// vote is a host's last record with a time.
type vote struct {
	time int64
	// expected is the time that this record would be expected to have: that of the host's previous record,
	// plus the wall time that passed between reading the two.
	expected     int64
	readAt       int64
	age, records int64 // The clock's age and records when this record came.
	voting       bool  // The host is among the voters.
}

const (
	// sampleSize is how many records a median is taken over, both for the partition's first time and for the
	// shared vote of the hosts seen once.
	sampleSize = 31
	// openingRecords is how many of the first records decide the earliest time in the partition. A single
	// record might be misdated. Many would risk including a clock that was set back later.
	openingRecords = 3
	// recordsToExpire is how many records must come from other hosts before a silent host's vote expires.
	// Without it, a source with little traffic would often have only one voter.
	recordsToExpire = 8
	// sparseFactor is how many times longer a vote lasts while fewer than recordsToExpire records have come.
	sparseFactor = 5
)

// saw makes a record's time the vote of its host.
func (c *clock) saw(h *host, second int64, now time.Time) {
	if h.time == 0 {
		h.expected = c.time
		c.seenOnce = append(slices.Delete(c.seenOnce, 0, max(0, len(c.seenOnce)+1-sampleSize)), h)
	} else {
		if second < h.time-c.step { // This record may move the time back, so first record how far it had come.
			c.recentTime(now)
		}
		waited := now.Unix() - h.readAt
		h.expected = h.time + waited
		// The cap keeps a host whose clock jumps ahead from expiring the other hosts' votes.
		c.age = max(c.age, h.age+min(second-h.time, waited+c.voteExpiry/2))
		c.records++
		if !h.voting {
			h.voting, c.voters = true, append(c.voters, h)
		}
	}
	h.time, h.readAt, h.age, h.records = second, now.Unix(), c.age, c.records
	c.since++
	if len(c.first) < openingRecords {
		c.earliest = min(cmp.Or(c.earliest, second), second)
	}
	if len(c.first) < sampleSize {
		c.first = append(c.first, second)
	}
}

func (c *clock) hasExpired(h *host) bool {
	silent := c.age - h.age
	return silent > c.voteExpiry && c.records-h.records >= recordsToExpire || silent > sparseFactor*c.voteExpiry
}

// recentTime returns the partition's time, which may be a few records out of date. It counts the votes only
// once in a number of records proportional to the voters, so the cost per record stays low with many hosts.
func (c *clock) recentTime(now time.Time) int64 {
	if c.since > (len(c.voters)+len(c.seenOnce))/4 {
		c.currentTime(now)
	}
	return cmp.Or(c.time, c.assumed)
}

// currentTime counts the votes, and returns the partition's time.
func (c *clock) currentTime(now time.Time) int64 {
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
	for _, h := range c.seenOnce {
		c.shared = append(c.shared, h.time)
		latest.add(h)
	}
	if len(c.shared) > 0 {
		shared := lowerMedian(c.shared)
		c.votes = append(c.votes, shared)
		if c.sharedVote.time != 0 {
			c.age = max(c.age, c.sharedVote.age+min(shared-c.sharedVote.time, c.voteExpiry/2))
		}
		c.sharedVote.time, c.sharedVote.age = max(c.sharedVote.time, shared), c.age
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
	c.seenOnce = slices.DeleteFunc(c.seenOnce, func(h *host) bool { return h.voting || c.hasExpired(h) })
	c.voters = slices.DeleteFunc(c.voters, func(h *host) bool {
		if c.hasExpired(h) {
			h.voting, h.passed = false, 0
		}
		return !h.voting
	})
}

// twoLatest finds the second-latest among the actual and the expected times of some hosts' last records.
type twoLatest struct{ first, second int64 }

func (t *twoLatest) add(h *host) {
	for _, second := range [...]int64{h.time, h.expected} {
		t.first, t.second = max(t.first, second), max(t.second, min(t.first, second))
	}
}

// lowerMedian sorts its argument in place. It returns 0 for an empty one.
func lowerMedian(seconds []int64) int64 {
	if len(seconds) == 0 {
		return 0
	}
	slices.Sort(seconds)
	return seconds[(len(seconds)-1)/2]
}
