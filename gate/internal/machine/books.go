package machine

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hourgate/hourgate/internal/hour"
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
}

const (
	// maxPieces is an hour's limit: 5,000 busy hosts, at a few hundred bytes a piece.
	maxPieces = 600_000
	// An hour, the two beside it, and a few that get late records stay in memory.
	maxBooks = 6
)

type bookshelf struct {
	world World
	held  map[hour.Hour]*shelved
	uses  int64
}

type shelved struct {
	book    *Book
	changed bool // Since the last plan.
	used    int64
}

// read returns an empty book for an hour that has none.
func (b *bookshelf) read(h hour.Hour) (*Book, error) {
	s := b.held[h]
	if s == nil {
		book, err := b.world.Book(h)
		if err != nil {
			return nil, err
		}
		s = &shelved{book: cmp.Or(book, &Book{})}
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
	}
	return book, err
}

func (b *bookshelf) crowded() bool {
	changed, pieces := 0, 0
	for _, s := range b.held {
		if s.changed {
			changed++
			pieces += s.book.Sets.Pieces()
		}
	}
	return changed > maxBooks || changed > 2 && pieces > maxPieces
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
