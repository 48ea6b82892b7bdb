package scan

import (
	"errors"
	"fmt"
)

// hintAfter is how many messages in a row must lack something before a hint says so, once any has had it.
const hintAfter = 100

// streak counts the latest messages that lacked something.
type streak struct {
	length int
	ever   bool // Some message has had it.
}

func (s *streak) note(has bool) {
	if s.length++; has {
		*s = streak{ever: true}
	}
}

func (s *streak) lacking() bool { return s.length >= hintAfter || s.length > 0 && !s.ever }

// findings is what a Scanner has failed to find lately.
type findings struct {
	record, timeKey, time, host, sequenceKey, sequence, id streak
	refusal                                                error // The latest.
}

// Hints says what every recent message lacked, and which setting would mend that. The checks only count
// such messages. No hint quotes a record.
func (s *Scanner) Hints() (hints []string) {
	const orInit = "`hourgate init` writes the settings from a sample"
	hint := func(format string, args ...any) { hints = append(hints, fmt.Sprintf(format, args...)) }
	found, f := &s.found, s.format
	if found.record.lacking() {
		switch {
		case errors.Is(found.refusal, ErrBinary):
			hint("the messages are binary, as Avro and Protobuf are, and go to quarantine: hourgate reads only JSON")
		case errors.Is(found.refusal, ErrNoRoot):
			hint("the messages have no object in %q, and go to quarantine: correct fields.root; %s", f.Root, orInit)
		default:
			hint("the messages go to quarantine (%v): each must be one whole JSON object, not an array, part of an object, CSV or plain text", found.refusal)
		}
		return hints
	}
	if found.timeKey.lacking() {
		hint("the records have no %q key: set fields.time to the key that holds their time, and fields.root if they are inside an envelope; %s", f.Time, orInit)
	} else if found.time.lacking() {
		hint("the records have the key %q, but its values cannot be read as times: set fields.time to another key, or write times such as 2026-03-01T14:10:00Z", f.Time)
	}
	if f.ID != "" && found.id.lacking() {
		hint("the records have no %q key, so refine keeps those that were sent twice: correct fields.id", f.ID)
	}
	if s.ignoresNumbers {
		return hints
	}
	if f.Host != "" && found.host.lacking() {
		hint("the records have no host name in %q: set fields.host to the key that holds it, or to null if there is none", f.Host)
	}
	if f.Sequence != "" && found.sequenceKey.lacking() {
		hint("the records have no %q key: set fields.sequence to the key that holds their number, or to null if they are not numbered", f.Sequence)
	} else if f.Sequence != "" && found.sequence.lacking() {
		hint("the records have the key %q, but its values are not whole numbers: set fields.sequence to another key, or to null. If they are ids, name the key in fields.id", f.Sequence)
	}
	return hints
}

// IgnoreNumbers leaves out the hints about hosts and sequence numbers.
func (s *Scanner) IgnoreNumbers() { s.ignoresNumbers = true }

// Binary reports whether every recent message was Avro, Protobuf or the like.
func (s *Scanner) Binary() bool {
	return s.found.record.lacking() && errors.Is(s.found.refusal, ErrBinary)
}
