package icebergtable

import (
	"cmp"
	"fmt"
	"slices"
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
	purgedKey      = "hourgate.purged-through."
	lastChangeKey  = "hourgate.last-change."
)

// progress is what a table knows of one source.
type progress struct {
	first hour.Hour
	// settled is the hours from first on that are in the table, purged or skipped. It is sorted, and no two spans touch.
	settled []span
	purged  *hour.Hour
	// lastChange is the highest output.Change.Number that the table has taken.
	lastChange int64
}

// span is the hours from one to another, both included.
type span struct{ from, to hour.Hour }

func (s span) has(h hour.Hour) bool { return s.from <= h && h <= s.to }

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
	if text, set := properties[purgedKey+source]; set {
		p.purged = new(parse(purgedKey, text))
	}
	for text := range strings.FieldsSeq(properties[settledKey+source]) {
		from, to, _ := strings.Cut(text, "..")
		p.settle(span{parse(settledKey, from), parse(settledKey, to)})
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

func (p *progress) isPurged(h hour.Hour) bool { return p.purged != nil && h <= *p.purged }

func (p *progress) settle(hours span) {
	if hours.from = max(hours.from, p.first); hours.from > hours.to {
		return
	}
	p.settled = slices.DeleteFunc(p.settled, func(s span) bool {
		touches := s.from <= hours.to+1 && hours.from <= s.to+1
		if touches {
			hours = span{min(s.from, hours.from), max(s.to, hours.to)}
		}
		return touches
	})
	at, _ := slices.BinarySearchFunc(p.settled, hours, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	p.settled = slices.Insert(p.settled, at, hours)
}

func (p *progress) unsettle(h hour.Hour) {
	if at := slices.IndexFunc(p.settled, func(s span) bool { return s.has(h) }); at >= 0 {
		around := p.settled[at]
		p.settled = slices.Delete(p.settled, at, at+1)
		p.settle(span{around.from, h - 1})
		p.settle(span{h + 1, around.to})
	}
}

// goodThrough is empty while the first hour is not settled.
func (p *progress) goodThrough() string {
	if len(p.settled) == 0 || p.settled[0].from != p.first {
		return ""
	}
	return p.settled[0].to.String()
}

// properties returns those to set, and those to remove.
func (p *progress) properties(source string) (set iceberg.Properties, removed []string) {
	var settled []string
	for _, s := range p.settled {
		settled = append(settled, s.from.String()+".."+s.to.String())
	}
	values := map[string]string{
		firstKey: p.first.String(), settledKey: strings.Join(settled, " "), goodThroughKey: p.goodThrough(), lastChangeKey: strconv.FormatInt(p.lastChange, 10),
	}
	if p.purged != nil {
		values[purgedKey] = p.purged.String()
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
