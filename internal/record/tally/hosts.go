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
	refused int // How often the table was found full since makeRoom last cleared it.
}

type host struct {
	name      string
	seenTwice bool      // It has had a second record.
	passed    hour.Hour // The last hour in which it had a record dated after the grace period.
	vote

	// Where its last record went; segment is nil after a commit.
	rawProcess, process string
	segment             *segment
	series              *stats.Series
}

// get returns a host's entry. If the table is full, an unknown name gets a new entry on every call, so each of
// its records counts as that of a host seen once.
func (s *hosts) get(name []byte) *host {
	if h := s.byName[string(name)]; h != nil {
		h.seenTwice = true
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

// makeRoom forgets the hosts that have no vote of their own. That scans the whole table, so it is done only
// once in limit/4 calls.
func (s *hosts) makeRoom() {
	if s.refused++; s.refused > s.limit/4 {
		s.refused = 0
		maps.DeleteFunc(s.byName, func(_ string, h *host) bool { return !h.voting })
	}
}

// maxName is the longest name that DNS allows. Names end up in events and tables, so a longer one is
// truncated.
const maxName = 255

func cleanName(raw []byte) string {
	name := string(raw)
	if len(raw) > maxName {
		name = fmt.Sprintf("%s~%08x", raw[:maxName-9], crc32.ChecksumIEEE(raw))
	}
	return strings.ToValidUTF8(name, "\uFFFD")
}
