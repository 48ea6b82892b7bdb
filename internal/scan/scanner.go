package scan

import "bytes"

// Fields names the paths at which a source keeps what the import needs. An empty path is never found.
type Fields struct{ Time, Host, Process, Sequence string }

// Record is what the import needs to know about one record.
type Record struct {
	// Host and Process are unescaped, and empty when absent or null. A number is kept as written.
	// They are valid until the next Scan, and may alias the record.
	Host, Process []byte

	Time    int64 // Unix seconds. Whether it lies too far ahead is for the caller to judge.
	HasTime bool

	Sequence    uint64
	HasSequence bool // False for a bad request numbered 0, which is how some producers say "none".

	BadRequest bool // http_method is <BADREQ>.
	LineBreaks bool // CR or LF stands between tokens or around the object.
}

// Scanner reads the records of one source. It is not safe for concurrent use.
type Scanner struct {
	picker                *Picker
	host, process, method []byte // Room to unescape each.
	lastTime              timeMemo
}

const (
	timeSlot = iota
	hostSlot
	processSlot
	sequenceSlot
	methodSlot
)

// New returns a Scanner that reads the given fields.
func New(f Fields) *Scanner {
	return &Scanner{picker: NewPicker([]string{
		timeSlot: f.Time, hostSlot: f.Host, processSlot: f.Process, sequenceSlot: f.Sequence, methodSlot: "http_method",
	})}
}

// Scan validates a record and overwrites into. An error is one of this package's, and leaves into empty.
func (s *Scanner) Scan(record []byte, into *Record) error {
	values, err := s.picker.Pick(record)
	if err != nil {
		*into = Record{}
		return err
	}
	into.Host = name(values[hostSlot], &s.host)
	into.Process = name(values[processSlot], &s.process)
	into.Time, into.HasTime = s.lastTime.read(values[timeSlot])
	into.Sequence, into.HasSequence = values[sequenceSlot].Uint64()
	into.BadRequest = string(values[methodSlot].textIn(&s.method)) == "<BADREQ>"
	if into.BadRequest && into.Sequence == 0 {
		into.HasSequence = false
	}
	into.LineBreaks = s.picker.lineBreaks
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
	second int64
	ok     bool
}

func (m *timeMemo) read(v Value) (int64, bool) {
	if !bytes.Equal(v.Raw, m.raw) {
		m.raw = append(m.raw[:0], v.Raw...)
		m.second, m.ok = v.Time()
	}
	return m.second, m.ok
}
