package machine

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/stats"
)

// errRebuilding means that an hour cannot be measured until some book has been rebuilt.
var errRebuilding = errors.New("its statistics, or those of an hour beside it, are being rebuilt from the raw files")

// Rebuild asks the driver to count an hour's files again, because its book does not match them.
type Rebuild struct {
	Hour  hour.Hour
	Files []wire.File
	// Quarantine is the files that a lost manifest had listed there. They are only to be described.
	Quarantine []wire.File
	// OnlyCompare says that the book is believed, and the files need only be compared with their checksums.
	OnlyCompare bool
	// Live says that the next hour to close waits for it.
	Live bool

	malformed int64
	since     Book // What was committed for the hour after Files was listed.
	// retry says that the hour is about to be published, so that no later rebuild need try its files again.
	retry bool
}

// Add gives a book one file's rows.
func (b *Book) Add(sets *stats.Sets, leftOut int64, maxStreams int) {
	b.Unmeasured += leftOut + b.Sets.Merge(sets, maxStreams, maxPieces)
}

// Lack notes a file that could not be counted.
func (b *Book) Lack(f wire.File, why string) {
	b.Lacking += f.Records
	b.Uncounted = append(b.Uncounted, wire.Flaw{Name: f.Name, Why: why})
}

// Rebuilds returns those that are asked for and not yet answered, the newest hour first.
func (m *Machine) Rebuilds() []*Rebuild {
	return slices.SortedFunc(maps.Values(m.rebuilds), func(a, b *Rebuild) int { return cmp.Compare(b.Hour, a.Hour) })
}

// Rebuilt takes the book that was made from a Rebuild's files.
func (m *Machine) Rebuilt(h hour.Hour, book *Book) error {
	r := m.rebuilds[h]
	delete(m.rebuilds, h)
	old, err := m.books.read(h)
	if err != nil {
		return err
	}
	clear(m.surveys)
	clear(m.held)
	if r.OnlyCompare {
		old.Uncounted, m.fresh[h] = book.Uncounted, len(book.Uncounted) == 0 // Otherwise they are counted next.
		return nil
	}
	book.Rebuilt, book.Malformed = true, max(r.malformed, old.Malformed-r.since.Malformed)
	book.Preview, book.Reloads = old.Preview, old.Reloads
	book.absorb(&r.since, m.Source.Limits.Hosts)
	m.books.replace(h, book)
	m.fresh[h] = r.retry
	return nil
}

// contextBook returns a book that is known to match its hour's files, or errRebuilding.
func (m *Machine) contextBook(h hour.Hour) (*Book, error) {
	book, err := m.books.read(h)
	if err != nil || m.books.held[h].matches {
		return book, err
	}
	previous, err := m.latest(h)
	if err != nil {
		return nil, err
	}
	return book, m.requireMatch(h, previous, false)
}

// requireMatch compares an hour's book with its files, published or staged, and has it rebuilt if their
// counts differ. So a book that was deleted, damaged or swept away is never read as empty. With retry,
// it also tries again the files and rows that the book could not take.
func (m *Machine) requireMatch(h hour.Hour, previous *wire.Manifest, retry bool) error {
	if m.rebuilds[h] != nil {
		return errRebuilding
	}
	book, err := m.books.read(h)
	if err != nil {
		return err
	}
	r := &Rebuild{Hour: h, retry: retry}
	var followed int64
	if previous != nil {
		book.describeAdopted(previous.Files)
		book.describeAdopted(previous.Quarantine)
		r.Quarantine = slices.DeleteFunc(slices.Clone(previous.Quarantine), func(f wire.File) bool { return f.Checksum != "" })
		r.Files = slices.DeleteFunc(slices.Clone(previous.Files), func(f wire.File) bool { return f.Foreign })
		r.malformed, followed = previous.Stats.CountMalformed, previous.Findings.Followed
	}
	if w := m.state.Hours[h]; w != nil {
		r.Files = append(r.Files, w.Staged...)
		r.malformed, followed = r.malformed+wire.Records(w.Quarantined), followed+w.Followed.Messages
	}
	short := wire.Records(r.Files) - book.Sets.Rows() - book.Unmeasured - book.Lacking
	undescribed := isLost(previous) && slices.ContainsFunc(slices.Concat(r.Files, r.Quarantine), func(f wire.File) bool { return f.Checksum == "" })
	switch _, tried := m.fresh[h]; {
	case previous != nil && !previous.PurgedAt.IsZero():
	case followed > 0:
		if short += followed - book.Malformed; short > 0 {
			book.Lacking += short
			book.Uncounted = []wire.Flaw{{Why: "the hour's statistics were lost, and another importer's files cannot be counted again"}}
		}
	case short != 0, undescribed && !tried, book.Malformed == 0 && previous != nil && previous.Stats.CountMalformed > 0,
		retry && !m.fresh[h] && len(book.Uncounted) > 0,
		retry && !m.fresh[h] && book.Unmeasured > 0 && m.isRechecking(h):
		m.rebuilds[h] = r
		return errRebuilding
	case retry && !m.fresh[h] && m.isRechecking(h):
		r.OnlyCompare, m.rebuilds[h] = true, r
		return errRebuilding
	}
	m.books.held[h].matches = true
	return nil
}

// describeAdopted fills in what a rebuild learnt of the files that a lost manifest had listed.
func (b *Book) describeAdopted(files []wire.File) {
	for _, adopted := range b.Adopted {
		if at := slices.IndexFunc(files, func(f wire.File) bool { return f.Name == adopted.Name && f.Checksum == "" }); at >= 0 {
			files[at] = adopted
		}
	}
}

// measure returns all that a revision needs, or errRebuilding. It publishes nothing, so the
// caller can try again later.
func (m *Machine) measure(h hour.Hour, previous *wire.Manifest) (s *survey, err error) {
	defer func() {
		if errors.Is(err, errRebuilding) {
			m.hold(h)
		}
	}()
	if err := m.dropVanished(h); err != nil {
		return nil, err
	}
	if err := m.requireMatch(h, previous, true); err != nil {
		return nil, err
	}
	if s, err = m.survey(h); err != nil {
		return nil, err
	}
	s.findings.Outage, err = m.outage(h, s)
	return s, err
}

// hold puts an hour aside until some rebuild ends. Those that an open hour may need go first.
func (m *Machine) hold(h hour.Hour) {
	m.held[h] = true
	for _, r := range m.rebuilds {
		r.Live = r.Live || !m.isReady(h) && r.Hour >= h-1
	}
}

// unlessRebuilding lets the other hours go on while one waits for a rebuild.
func unlessRebuilding(err error) error {
	if errors.Is(err, errRebuilding) {
		return nil
	}
	return err
}
