package machine

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/stats"
)

// library stores books, and has nothing else.
type library struct {
	World
	stored map[hour.Hour][]byte
}

func (l library) Ends([]string) ([]wire.Cursor, error) { return []wire.Cursor{{}}, nil }

func (l library) Book(h hour.Hour) (book *Book, err error) {
	if l.stored[h] != nil {
		err = json.Unmarshal(l.stored[h], &book)
	}
	return book, err
}

func succeed[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newLibraryMachine(state *State, l library) *Machine {
	return New(Settings{Source: new(config.DefaultSource("text"))}, state, l)
}

func TestACommitOfAWeekChangesFewBooksAtOnce(t *testing.T) {
	const commits, names, start = 3, 150, hour.Hour(490_000)
	l := library{stored: map[hour.Hour][]byte{}}
	m := newLibraryMachine(nil, l)
	for commit := range commits {
		c := &wire.Commit{}
		for h := start; h < start+hour.Week; h++ {
			sets := &stats.Sets{}
			for n := range names {
				sets.Series(fmt.Sprint(h, commit, n), "").Add(stats.Record{Second: h.Start()})
			}
			c.Segments = append(c.Segments, wire.Segment{Hour: h, Sets: sets})
		}
		succeed(0, m.Take(&wire.Message{Commit: c}, time.Now()))
		for m.Crowded() {
			plan := succeed(m.Step(time.Now()))
			if len(plan.Books) > maxBooks || len(m.books.held) > 2*maxBooks {
				t.Fatalf("a plan has %d books, and memory %d", len(plan.Books), len(m.books.held))
			}
			l.store(plan)
		}
	}
	if len(l.stored) <= maxBooks || len(m.state.Deferred) == 0 || len(m.state.Hosts) > 2*m.Source.Limits.Hosts {
		t.Errorf("%d books stored, %d deferred, %d hosts", len(l.stored), len(m.state.Deferred), len(m.state.Hosts))
	}

	l.store(m.Save())
	var state State
	succeed(0, json.Unmarshal(succeed(json.Marshal(m.State())), &state))
	m = newLibraryMachine(&state, l)
	for h := start; h < start+hour.Week; h++ {
		if rows := succeed(m.books.read(h)).Sets.Rows(); rows != commits*names {
			t.Fatalf("after a restart, hour %s has %d rows", h, rows)
		}
	}
}

func (l library) store(plan *Plan) {
	for h, book := range plan.Books {
		l.stored[h] = succeed(json.Marshal(book))
	}
}

func TestNumbersTooScatteredToKeepAreCounted(t *testing.T) {
	const batch = 1000
	var book Book
	random, sent := rand.New(rand.NewPCG(1, 1)), int64(0)
	for ; sent < maxPieces+2*batch; sent += batch {
		var more Book
		series := more.Sets.Series(fmt.Sprint("cp", sent), "")
		for n := range uint64(batch) {
			series.Add(stats.Record{Timed: true, Numbered: true, Sequence: n<<16 + random.Uint64N(1<<16)})
		}
		book.absorb(&more, 10_000)
	}
	if book.Unmeasured == 0 || book.Unmeasured+book.Sets.Rows() != sent || book.Sets.Pieces() > maxPieces+2*batch {
		t.Errorf("of %d rows, %d are in %d pieces and %d unmeasured", sent, book.Sets.Rows(), book.Sets.Pieces(), book.Unmeasured)
	}
}

func TestHolesAreCountedAgainOnlyIfTheyMayBeFilled(t *testing.T) {
	const h = hour.Hour(490_000)
	m := newLibraryMachine(nil, library{})
	after := func(in hour.Hour, numbers ...uint64) *survey {
		sets := &stats.Sets{}
		for _, n := range numbers {
			sets.Series("a", "").Add(stats.Record{Second: in.Start() + 1800, Timed: true, Sequence: n, Numbered: true})
		}
		succeed(0, m.segment(wire.Segment{Hour: in, Sets: sets, File: wire.File{Records: sets.Rows()}}, 0, time.Now()))
		return succeed(m.surveyToWaitOn(h, h.Start()))
	}
	first := after(h, 0, 1, 5, 6)
	if after(h+1, 7, 8) != first {
		t.Error("higher numbers had the holes counted again")
	}
	if after(h+1, 3) == first {
		t.Error("a missing number did not")
	}
}
