package tally

import (
	"fmt"
	"hash/crc32"
	"maps"
	"strings"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/stats"
)

// hosts remembers a bounded number of a partition's hosts.
type hosts struct {
	byName  map[string]*host // By the name as the records have it.
	limit   int
	refused int // Names that found no room since the last sweep.
}

type host struct {
	name    string
	regular bool      // It has had a second record.
	passed  hour.Hour // The hour in which it was last seen beyond the grace.
	vote

	// Where its last record went; segment is nil after a commit.
	rawProcess, process string
	segment             *segment
	series              *stats.Series
}

// get returns a host's entry. With no room it is a new one each time, as of a host seen once.
func (s *hosts) get(name []byte) *host {
	if h := s.byName[string(name)]; h != nil {
		h.regular = true
		return h
	}
	if len(s.byName) >= s.limit {
		s.makeRoom()
	}
	h := &host{name: cleanName(name)}
	if len(s.byName) < s.limit && len(name) <= maxName {
		s.byName[string(name)] = h
	}
	return h
}

// makeRoom forgets the hosts that have no vote of their own, seldom enough that a name costs a few steps.
func (s *hosts) makeRoom() {
	if s.refused++; s.refused > s.limit/4 {
		s.refused = 0
		maps.DeleteFunc(s.byName, func(_ string, h *host) bool { return !h.voting })
	}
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
