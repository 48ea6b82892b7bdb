package scan

import (
	"bytes"
	"time"

	"github.com/hourgate/hourgate/internal/config"
)

// WideRules is the first version of the rules for reading records that knows keys with dots in them,
// whole numbers written as floats, and every spelling of a time. Files that were imported under earlier
// rules are recounted under those same rules.
const WideRules = 2

// Record is what the import needs to know about one record.
type Record struct {
	// Host and Process are unescaped, and empty when absent or null. A number is kept as written.
	// They are valid until the next Scan, and may alias the record.
	Host, Process []byte

	Time    Moment // Whether it lies too far ahead is for the caller to judge.
	HasTime bool

	Sequence    uint64
	HasSequence bool // False for a bad request numbered 0, which is how some producers say "none".

	BadRequest bool // http_method is <BADREQ>.
	LineBreaks bool // CR or LF stands between tokens or around the object.
}

// Scanner reads the records of one source. It is not safe for concurrent use.
type Scanner struct {
	format                config.Format
	wide                  bool
	zone                  *time.Location
	picker                *Picker
	host, process, method []byte // Room to unescape each.
	lastTime              timeMemo
	found                 findings
	ignoresNumbers        bool
}

const (
	timeSlot = iota
	hostSlot
	processSlot
	sequenceSlot
	methodSlot
	idSlot
)

// New returns a Scanner that reads by a version of the rules.
func New(f config.Format, rules int) *Scanner {
	s := &Scanner{format: f, wide: rules >= WideRules, zone: f.Zone()}
	paths := []string{timeSlot: f.Time, hostSlot: f.Host, processSlot: f.Process, sequenceSlot: f.Sequence, methodSlot: "http_method", idSlot: f.ID}
	if s.picker = NewPicker(f.Root, paths); !s.wide {
		s.picker = newPicker(paths, onlyNested)
	}
	return s
}

// Scan validates a message, which may have a prefix, and overwrites into. An error is one of this
// package's, and leaves into empty.
func (s *Scanner) Scan(message []byte, into *Record) error {
	values, err := s.picker.Pick(TrimPrefix(message))
	if s.found.record.note(err == nil); err != nil {
		if isBinary(message) && (message[0] != '{' || at(message, 1) == 0) {
			err = ErrBinary
		}
		*into, s.found.refusal = Record{}, err
		return err
	}
	into.Host = name(values[hostSlot], &s.host)
	into.Process = name(values[processSlot], &s.process)
	into.Time, into.HasTime = s.readTime(values[timeSlot])
	if into.Sequence, into.HasSequence = values[sequenceSlot].digits(); !into.HasSequence && s.wide {
		into.Sequence, into.HasSequence = values[sequenceSlot].Uint64()
	}
	s.found.timeKey.note(values[timeSlot].Kind != Absent)
	s.found.time.note(into.HasTime)
	s.found.host.note(len(into.Host) > 0)
	s.found.sequenceKey.note(values[sequenceSlot].Kind != Absent)
	s.found.id.note(values[idSlot].Kind != Absent)
	s.found.sequence.note(into.HasSequence)

	into.BadRequest = string(values[methodSlot].textIn(&s.method)) == "<BADREQ>"
	if into.BadRequest && into.Sequence == 0 {
		into.HasSequence = false
	}
	into.LineBreaks = s.picker.hadLineBreaks()
	return nil
}

func name(v Value, scratch *[]byte) []byte {
	if v.Kind == Null {
		return nil
	}
	return v.textIn(scratch)
}

// timeMemo keeps the last time read, since neighbouring records mostly share their second.
type timeMemo struct {
	raw    []byte
	moment Moment
	ok     bool
}

func (s *Scanner) readTime(v Value) (Moment, bool) {
	m := &s.lastTime
	if !bytes.Equal(v.Raw, m.raw) {
		moment, narrow, ok := v.time(s.zone)
		*m = timeMemo{raw: append(m.raw[:0], v.Raw...)}
		if ok && (narrow || s.wide) {
			m.moment, m.ok = moment, true
		}
	}
	return m.moment, m.ok
}
