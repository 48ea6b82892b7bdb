package machine

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/stats"
)

// Book is the bulky part of an hour's state. Most books are in storage only, so that memory does
// not grow with the number of open or revisable hours.
type Book struct {
	// Sets has every committed record of the hour, published or not.
	Sets stats.Sets `json:"sets"`
	// Preview has some that were only reported. They are context for the hour before, never counted.
	Preview    stats.Sets `json:"preview"`
	Malformed  int64      `json:"malformed"`
	Unmeasured int64      `json:"unmeasured"`
	// Reloads counts the revisions that added files to a good hour.
	Reloads int `json:"reloads"`

	// Rebuilt says that Sets was counted again from the files. Uncounted is those that could not be,
	// and Lacking their records. Adopted is those whose manifest was lost, as they were found.
	Rebuilt   bool        `json:"rebuilt,omitempty"`
	Uncounted []wire.Flaw `json:"uncounted,omitempty"`
	Lacking   int64       `json:"lacking,omitempty"`
	Adopted   []wire.File `json:"adopted,omitempty"`
}

// absorb adds another book's records, up to a number of hosts and process ids.
func (b *Book) absorb(more *Book, maxStreams int) {
	b.Malformed += more.Malformed
	b.Unmeasured += more.Unmeasured + b.Sets.Merge(&more.Sets, maxStreams, maxPieces)
	b.Preview.Merge(&more.Preview, maxStreams, maxPieces)
}

// weight is the most memory that a book can take, in pieces. A number takes two bytes at most.
func (b *Book) weight() int {
	return b.Sets.Pieces() + b.Preview.Pieces() + int((b.Sets.Rows()+b.Preview.Rows())/128)
}

const (
	// maxPieces is an hour's limit: 5,000 busy hosts, at a few hundred bytes a piece.
	maxPieces = 600_000
	// An hour, the two beside it, and a few that get late records stay in memory.
	maxBooks = 6
	// maxDeferred is the weight at which deferred records are written to their books.
	maxDeferred = 50_000
)

type bookshelf struct {
	world World
	held  map[hour.Hour]*shelved
	uses  int64
	// deferred is State.Deferred. A held book includes its part; a changed one has none.
	deferred   map[hour.Hour]*Book
	maxStreams int
}

type shelved struct {
	book    *Book
	changed bool // Since the last plan.
	matches bool // It has been compared with its hour's files.
	used    int64
}

// read returns an empty book for an hour that has none. Only requireMatch can tell if that is right.
func (b *bookshelf) read(h hour.Hour) (*Book, error) {
	s := b.held[h]
	if s == nil {
		book, err := b.world.Book(h)
		if err != nil {
			return nil, err
		}
		s = &shelved{book: cmp.Or(book, &Book{})}
		if more := b.deferred[h]; more != nil {
			s.book.absorb(more, b.maxStreams)
		}
		b.held[h] = s
	}
	b.uses++
	s.used = b.uses
	return s.book, nil
}

func (b *bookshelf) write(h hour.Hour) (*Book, error) {
	book, err := b.read(h)
	if err == nil {
		b.held[h].changed = true
		delete(b.deferred, h)
	}
	return book, err
}

// add defers what would change one book too many. One commit may touch every hour of the week.
func (b *bookshelf) add(h hour.Hour, more *Book) error {
	if s := b.held[h]; s != nil && s.changed || b.hasRoom() {
		book, err := b.write(h)
		if err == nil {
			book.absorb(more, b.maxStreams)
		}
		return err
	}
	delete(b.held, h)
	if b.deferred[h] == nil {
		b.deferred[h] = &Book{}
	}
	b.deferred[h].absorb(more, b.maxStreams)
	return nil
}

func (b *bookshelf) replace(h hour.Hour, book *Book) {
	b.held[h] = &shelved{book: book, changed: true}
	delete(b.deferred, h)
}

// settle writes the heaviest of the deferred into their books, as far as one plan has room.
func (b *bookshelf) settle() error {
	for b.defersTooMuch() && b.hasRoom() {
		heaviest := slices.MaxFunc(slices.Sorted(maps.Keys(b.deferred)), func(x, y hour.Hour) int {
			return cmp.Compare(b.deferred[x].weight(), b.deferred[y].weight())
		})
		if _, err := b.write(heaviest); err != nil {
			return err
		}
	}
	return nil
}

func (b *bookshelf) defersTooMuch() bool {
	weight := 0
	for _, book := range b.deferred {
		weight += book.weight()
	}
	return weight > maxDeferred
}

func (b *bookshelf) changes() (books int, heavy bool) {
	weight := 0
	for _, s := range b.held {
		if s.changed {
			books++
			weight += s.book.weight()
		}
	}
	return books, books > 2 && weight > maxPieces
}

func (b *bookshelf) hasRoom() bool {
	books, heavy := b.changes()
	return books < maxBooks && !heavy
}

func (b *bookshelf) crowded() bool {
	books, heavy := b.changes()
	return books > maxBooks || heavy || b.defersTooMuch()
}

func (b *bookshelf) takeChanged() map[hour.Hour]*Book {
	books := map[hour.Hour]*Book{}
	for h, s := range b.held {
		if s.changed {
			books[h], s.changed = s.book, false
		}
	}
	return books
}

// trim forgets the least recently used of the books that storage has.
func (b *bookshelf) trim() {
	if len(b.held) <= maxBooks {
		return
	}
	byUse := slices.SortedFunc(maps.Keys(b.held), func(x, y hour.Hour) int { return cmp.Compare(b.held[y].used, b.held[x].used) })
	for _, h := range byUse[maxBooks:] {
		if !b.held[h].changed {
			delete(b.held, h)
		}
	}
}
