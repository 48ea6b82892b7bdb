package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
)

// oracle checks hourgate's guarantees. It knows every record, and sees every change to storage and Kafka. It
// reads hourgate's documents to learn what they claim, but works out the truth without any of hourgate's
// logic.
type oracle struct {
	*world
	segments map[string]*segment // By where they are now.
	hours    map[hour.Hour]*hourTruth
	commits  map[wire.Partition][]commitTruth
	issued   map[string]wire.Command
	metrics  *metrics

	// decided is what the gate could know at its last checkpoint.
	decided decision
	// listedFrom has, for each topic that a running instance lists, the offset at which that was first said.
	listedFrom map[string]int64
	// lenient has the most forgiving value of each setting that any instance has run with.
	lenient       settings
	topicsChanged bool

	lastReady hour.Hour // 0 until an hour is announced.
	waits
	lastFailure      string
	gateFailed       bool
	tooOld           []*segment
	kafkaLostOffsets bool
}

// hourTruth is what has happened to one hour.
type hourTruth struct {
	hour     hour.Hour
	segments []*segment // The committed ones.
	// strays has when the operator added or removed each file that is not hourgate's.
	strays          map[string]moment
	manifestDamaged moment
	setsDamaged     bool

	latest *wire.Manifest
	// first and last are the decisions that made the first and the latest revision.
	first, last decision
	// accepted is when the accept that stands was decided. closed is when a close was first sent.
	accepted, closed moment
	rejected, purged bool
	everAccepted     bool

	// The last event was of this revision, and had a verdict or not.
	announced int
	concluded bool
}

// decision is what the gate could know when it made a plan.
type decision struct {
	moment
	// read is how far it had read the commits topic.
	read     int64
	settings settings
	// topics are those that it had to wait for.
	topics []string
}

type commitTruth struct {
	offset int64
	to     wire.Position
}

// segment is a file that a consumer wrote.
type segment struct {
	hour    hour.Hour
	records []*record
	lines   []byte
	size    int64
	refused bool // The consumer made it for the quarantine.

	path      string // Empty once it is gone.
	committed bool
	offset    int64 // Of its commit.
	published bool
	purged    bool
	counted   bool // An event has counted it as in quarantine.
	damaged   moment
}

func (s *segment) inQuarantine() bool { return strings.HasPrefix(s.path, "quarantine/") }
func (s *segment) intact() bool       { return s.damaged.step == 0 }

func newOracle(w *world) *oracle {
	return &oracle{
		world: w, segments: map[string]*segment{}, hours: map[hour.Hour]*hourTruth{}, commits: map[wire.Partition][]commitTruth{},
		issued: map[string]wire.Command{}, listedFrom: map[string]int64{}, metrics: &metrics{},
	}
}

func fail(rule, format string, args ...any) { panic(broken(rule, format, args...)) }

func broken(rule, format string, args ...any) *violation {
	return &violation{rule, fmt.Sprintf(format, args...)}
}

func (o *oracle) hour(h hour.Hour) *hourTruth {
	if o.hours[h] == nil {
		o.hours[h] = &hourTruth{hour: h, strays: map[string]moment{}}
	}
	return o.hours[h]
}

func folderOf(h hour.Hour) string { return rawRoot + h.String() }

// oldestOpen is the hour that should be the next to be ready.
func (o *oracle) oldestOpen() hour.Hour {
	return max(o.lastReady+1, hour.OfUnix(o.fleet.life.from))
}

func (o *oracle) started(p *process) {
	s, l := p.settings, &o.lenient
	if l.name == "" {
		*l = s
	}
	l.reopenWindow, l.hosts, l.ownCheck = min(l.reopenWindow, s.reopenWindow), min(l.hosts, s.hosts), l.ownCheck || s.ownCheck
	l.grace, l.idleAfter, l.maxWait, l.commitAge = max(l.grace, s.grace), max(l.idleAfter, s.idleAfter), max(l.maxWait, s.maxWait), max(l.commitAge, s.commitAge)
	if s.retention != 0 && (l.retention == 0 || s.retention < l.retention) {
		l.retention = s.retention
	}
	o.topicsChanged, o.calmSince = o.topicsChanged || !slices.Equal(l.topics, s.topics), o.second()
}

// forgets reports whether some configuration has let hours of the run become too old to revise.
func (o *oracle) forgets() bool { return o.lenient.reopenWindow < days || o.lenient.retention != 0 }

func (o *oracle) listed(p *process, offset int64) {
	for _, topic := range p.settings.topics {
		if _, known := o.listedFrom[topic]; !known {
			o.listedFrom[topic] = offset
		}
	}
}

func (o *oracle) forgetUnlisted() {
	running := o.running()
	maps.DeleteFunc(o.listedFrom, func(topic string, _ int64) bool {
		return !slices.ContainsFunc(running, func(p *process) bool { return p.settings.lists(topic) })
	})
}

func (o *oracle) noteDecision(p *process) {
	o.forgetUnlisted()
	o.decided = decision{moment: p.turn, read: p.reader.next, settings: p.settings, topics: slices.Clone(p.settings.topics)}
	for topic, offset := range o.listedFrom {
		if offset < p.reader.next {
			o.decided.topics = append(o.decided.topics, topic)
		}
	}
}

func (o *oracle) commanded(c wire.Command) {
	o.issued[c.ID] = c
	if t := o.hour(c.Hour); c.Kind == wire.Close && t.closed.step == 0 {
		t.closed = o.moment()
	}
}

func (o *oracle) deletedFromKafka(records []*record) {
	for _, r := range records {
		r.vanished = r.segment == nil
	}
	o.kafkaLostOffsets = true
}

func (o *oracle) segmentDamaged(s *segment) {
	if s.intact() {
		s.damaged = o.moment()
	}
}

func hidden(name string) bool { return strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".") }

// strayChanged notes that the operator has added or removed a file.
func (o *oracle) strayChanged(h hour.Hour, name string) {
	if !hidden(name) {
		o.hour(h).strays[name] = o.moment()
	}
}

// failed logs a gate's error, unless it repeats the last.
func (o *oracle) failed(p *process, err error) {
	o.gateFailed = true
	if text := err.Error(); text != o.lastFailure && !p.dead {
		o.lastFailure = text
		o.log("the gate of %s fails: %s", p.name, randomName.ReplaceAllString(text, "*"))
	}
}
