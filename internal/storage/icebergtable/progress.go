package icebergtable

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/apache/iceberg-go"

	"github.com/hourgate/hourgate/internal/hour"
)

// The table properties of a source are these, followed by its name. Unlike snapshots, they never expire.
const (
	goodThroughKey = "hourgate.good-through."
	firstKey       = "hourgate.first-hour."
	settledKey     = "hourgate.settled-hours."
	purgedKey      = "hourgate.purged-hours."
	lastChangeKey  = "hourgate.last-change."
)

// progress is what a table knows of one source.
type progress struct {
	first hour.Hour
	// settled is the hours from first on that are in the table, purged or skipped.
	settled hour.Spans
	purged  hour.Spans
	// lastChange is the highest output.Change.Number that the table has taken.
	lastChange int64
}

// progressOf takes first for a source that is new to the table.
func progressOf(properties iceberg.Properties, source string, first hour.Hour) (p progress, err error) {
	p.first = first
	parse := func(key, text string) hour.Hour {
		h, hourErr := hour.Parse(text)
		if hourErr != nil {
			err = damaged(key + source)
		}
		return h
	}
	if text, set := properties[firstKey+source]; set {
		p.first = parse(firstKey, text)
	}
	for key, set := range map[string]*hour.Spans{settledKey: &p.settled, purgedKey: &p.purged} {
		for text := range strings.FieldsSeq(properties[key+source]) {
			from, to, _ := strings.Cut(text, "..")
			*set = set.With(hour.Span{First: parse(key, from), Last: parse(key, to)})
		}
	}
	var numberErr error
	if p.lastChange, numberErr = strconv.ParseInt(cmp.Or(properties[lastChangeKey+source], "0"), 10, 64); numberErr != nil {
		err = damaged(lastChangeKey + source)
	}
	return p, err
}

func damaged(property string) error {
	return fmt.Errorf("its property %s is not as hourgate wrote it: restore that, or unset it and rerun the loader's hours", property)
}

func (p *progress) settle(hours hour.Span) {
	hours.First = max(hours.First, p.first)
	p.settled = p.settled.With(hours)
}

// goodThrough is empty while the first hour is not settled.
func (p *progress) goodThrough() string {
	if len(p.settled) == 0 || p.settled[0].First != p.first {
		return ""
	}
	return p.settled[0].Last.String()
}

// properties returns those to set, and those to remove.
func (p *progress) properties(source string) (set iceberg.Properties, removed []string) {
	values := map[string]string{
		firstKey: p.first.String(), settledKey: spell(p.settled), purgedKey: spell(p.purged), goodThroughKey: p.goodThrough(), lastChangeKey: strconv.FormatInt(p.lastChange, 10),
	}
	set = iceberg.Properties{}
	for key, value := range values {
		if value == "" {
			removed = append(removed, key+source)
		} else {
			set[key+source] = value
		}
	}
	return set, removed
}

func spell(set hour.Spans) string {
	var texts []string
	for _, s := range set {
		texts = append(texts, s.First.String()+".."+s.Last.String())
	}
	return strings.Join(texts, " ")
}
