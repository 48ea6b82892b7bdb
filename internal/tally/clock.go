package tally

import (
	"cmp"
	"fmt"
	"hash/crc32"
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

	time     int64 // As last worked out.
	assumed  int64 // Stands in until there is a time.
	since    int   // Records since then.
	lastRead time.Time
	first    []int64 // The first few records' times.
	scratch  []int64
}

type host struct {
	name     string
	time     int64
	lastRead time.Time
	passed   hour.Hour // The hour in which it was last seen beyond the grace.

	// Where its last record went; segment is nil after a commit.
	rawProcess, process string
	segment             *segment
	series              *stats.Series
}

// host returns a host's entry. Past maxHosts it is a new one each time, which moves no time.
func (c *clock) host(name []byte) *host {
	h := c.hosts[string(name)]
	if h == nil {
		h = &host{name: cleanName(name)}
		if len(c.hosts) < c.maxHosts && len(name) <= maxName {
			c.hosts[string(name)] = h
		}
	}
	return h
}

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
	c.since, c.scratch = 0, c.scratch[:0]
	for name, h := range c.hosts {
		if c.lastRead.Sub(h.lastRead) > c.idleAfter {
			delete(c.hosts, name)
		} else {
			c.scratch = append(c.scratch, h.time)
		}
	}
	if len(c.scratch) > 0 {
		c.time = min(lowerMedian(c.scratch), now.Unix())
	}
	return c.time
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
