package main

import (
	"fmt"
	"time"

	"github.com/hourgate/hourgate/internal/hour"
)

// jitter is the longest that a record takes to reach Kafka when nothing is wrong.
const jitter = 5

// ping is JSON with no time, host or number.
const ping = `{"ping":1}`

// record is one message that a producer made, with the truth about it.
type record struct {
	run    *run // Nil for a message that is no request.
	number int64
	text   string // Of a message that is no request.

	made    int64 // By the true clock.
	dated   int64 // By its host's clock.
	belongs hour.Hour
	// A lost record never arrives. A copy repeats another that did.
	arrives    int64
	lost, copy bool
	unnumbered bool
	early      bool // It arrives before hourgate's clock has reached its date.
	partition  *partition

	appendedAt int64    // 0 until it is in Kafka.
	vanished   bool     // Kafka deleted it before it was committed.
	segment    *segment // Nil until it is committed.
}

// run is the records of one process, in the order of their numbers.
type run struct {
	host     string
	process  int
	records  []*record
	misdated bool // Some of its records have a wrong date.
}

func (r *record) honest() bool { return r.run != nil && r.dated == r.made && !r.unnumbered && !r.early }

// punctual reports whether the record arrived in time, so that the gate must not close its hour without it.
func (r *record) punctual() bool {
	return r.honest() && !r.lost && !r.copy && r.arrives-r.made <= jitter
}

// usable reports whether the record has a number, and a date that could be true.
func (r *record) usable() bool {
	const year1990 = 631152000
	return r.run != nil && !r.unnumbered && r.dated >= year1990
}

func (r *record) value() []byte {
	if r.run == nil {
		return []byte(r.text)
	}
	line := time.Unix(r.dated, 0).UTC().AppendFormat(append(make([]byte, 0, 128), `{"dt":"`...), time.RFC3339)
	line = fmt.Appendf(line, `","hostname":"%s","server_pid":%d`, r.run.host, r.run.process)
	if !r.unnumbered {
		line = fmt.Appendf(line, `,"sequence":%d`, r.number)
	}
	return append(line, '}')
}

func (r *record) String() string {
	if r.run == nil {
		return fmt.Sprintf("%s made at %s, in %s", r.text, clock(r.made), r.partition.Label())
	}
	return fmt.Sprintf("number %d of %s, made at %s, in %s", r.number, r.run.host, clock(r.made), r.partition.Label())
}
