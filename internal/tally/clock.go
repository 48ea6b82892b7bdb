package tally

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/stats"
)

// clock keeps a partition's time: the lower median of its hosts' last record times, so that no
// single clock or record can move it.
type clock struct {
	hosts     map[string]*host // By the name as the records have it.
	maxHosts  int
	idleAfter time.Duration
	refused   int // Names that found no room since the last sweep.

	time     int64 // As last worked out.
	assumed  int64 // Stands in until there is a time.
	since    int   // Records since then.
	lastRead time.Time
	first    []int64 // The first few records' times.

	regulars, strangers []int64 // Scratch.
}

type host struct {
	name     string
	time     int64
	lastRead time.Time
	regular  bool      // It has had a second record. Until then it is a stranger.
	passed   hour.Hour // The hour in which it was last seen beyond the grace.

	// Where its last record went; segment is nil after a commit.
	rawProcess, process string
	segment             *segment
	series              *stats.Series
}

// host returns a host's entry. With no room it is a new one each time, which moves no time.
func (c *clock) host(name []byte) *host {
	if h := c.hosts[string(name)]; h != nil {
		h.regular = true
		return h
	}
	if len(c.hosts) >= c.maxHosts {
		c.makeRoom()
	}
	h := &host{name: cleanName(name)}
	if len(c.hosts) < c.maxHosts && len(name) <= maxName {
		c.hosts[string(name)] = h
	}
	return h
}

// makeRoom forgets strangers and idle hosts, seldom enough that a name costs a few steps.
func (c *clock) makeRoom() {
	if c.refused++; c.refused > c.maxHosts/4 {
		c.refused = 0
		maps.DeleteFunc(c.hosts, func(_ string, h *host) bool { return !h.regular || c.isIdle(h) })
	}
}

func (c *clock) isIdle(h *host) bool { return c.lastRead.Sub(h.lastRead) > c.idleAfter }

const firstRecords = 31

func (c *clock) saw(h *host, second int64, now time.Time) {
	h.time, h.lastRead, c.lastRead = second, now, now
	c.since++
	if len(c.first) < firstRecords {
		c.first = append(c.first, second)
	}
}

// roughly is exactly at a cost that does not grow with the number of hosts.
func (c *clock) roughly(now time.Time) int64 {
	if c.since > len(c.hosts)/4 {
		c.exactly(now)
	}
	return cmp.Or(c.time, c.assumed)
}

func (c *clock) exactly(now time.Time) int64 {
	if c.since == 0 {
		return c.time
	}
	c.since = 0
	if votes := c.votes(); len(votes) > 0 {
		c.time = min(lowerMedian(votes), now.Unix())
	}
	return c.time
}

// votes leaves strangers out, so that made-up names are never the median. They are heard only where
// the regulars are too few to outvote one wrong clock, and they themselves are no flood.
func (c *clock) votes() []int64 {
	const quorum, flood = 3, 100
	c.regulars, c.strangers = c.regulars[:0], c.strangers[:0]
	for _, h := range c.hosts {
		switch {
		case c.isIdle(h):
			h.passed = 0
		case h.regular:
			c.regulars = append(c.regulars, h.time)
		default:
			c.strangers = append(c.strangers, h.time)
		}
	}
	if len(c.regulars) == 0 || len(c.regulars) < quorum && len(c.strangers) <= flood {
		return append(c.regulars, c.strangers...)
	}
	return c.regulars
}

// lowerMedian sorts its argument, and is 0 for none.
func lowerMedian(seconds []int64) int64 {
	if len(seconds) == 0 {
		return 0
	}
	slices.Sort(seconds)
	return seconds[(len(seconds)-1)/2]
}

// maxName is the longest that DNS allows. Names reach events and tables, so a longer one is cut.
const maxName = 255

func cleanName(raw []byte) string {
	name := string(raw)
	if len(raw) > maxName {
		name = fmt.Sprintf("%s~%08x", raw[:maxName-9], crc32.ChecksumIEEE(raw))
	}
	return strings.ToValidUTF8(name, "\uFFFD")
}
