// Package machine is the gate's core. It is handed commits, reports and the time, and returns plans.
// It changes nothing outside itself, and what it reads there it reads through World.
package machine

import (
	"slices"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/wire"
)

// World is what the Machine may ask of storage and Kafka. It shows every plan returned so far as
// carried out.
type World interface {
	// Book, Manifest and Gaps return nil if there is none, or it is damaged. Manifest is the hour's
	// latest that can be read.
	Book(hour.Hour) (*Book, error)
	Manifest(hour.Hour) (*wire.Manifest, error)
	Gaps(hour.Hour) (*wire.Gaps, error)
	// LastRevision is the highest of which storage shows any trace, or 0.
	LastRevision(hour.Hour) (int, error)
	// Imported returns the figures that `history import` gave for an hour, or nil.
	Imported(hour.Hour) (*event.Stats, error)
	// Ready returns the ready hours from first to last, oldest first.
	Ready(first, last hour.Hour) ([]hour.Hour, error)
	// Staged returns the size of each file in staging, by name.
	Staged() (map[string]int64, error)
	// Ends asks the brokers for the topics' partitions, and where each ends now.
	Ends(topics []string) ([]wire.Cursor, error)
	// Landed asks how far the followed importer has come in each partition.
	Landed() (map[wire.Partition]wire.Landed, error)
	// Found returns the data files in a folder, as another importer's.
	Found(dir string) ([]wire.File, error)
	URL(name string) string
}

// Settings do not change while a Machine runs.
type Settings struct {
	Source *config.Source
	Names  layout.Source
	Origin wire.Origin
	// TakeOver is set once hourgate lands a source that it followed.
	TakeOver *wire.TakeOver
	// Whole says that the topics hold all the input, in any order.
	Whole bool
}

// Machine judges one source. One goroutine uses it. After an error it is to be thrown away.
type Machine struct {
	Settings
	state *State
	world World

	books   bookshelf
	surveys map[hour.Hour]*survey       // Of open hours, until their sets change.
	results map[hour.Hour][]event.Check // Of own checks that have finished, until they are published.
	moves   []Move                      // For the next plan.
	tooLate int64                       // The records in those moves that the consumers had taken for sound.

	rebuilds map[hour.Hour]*Rebuild
	fresh    map[hour.Hour]bool // Rebuilt since they were last published; true if that was to publish them.
	held     map[hour.Hour]bool // Not to be tried again until some rebuild ends.

	listedUntil map[string]time.Time // By topic.
	caughtUpAt  time.Time            // When the commits topic was last read to its end.
	unread      int64                // Its offsets still to be read.
	writtenAt   time.Time            // When the last commit or report that was read had been written.

	unsavedSince time.Time // Zero while the last plan's state has every commit.
	askedAt      time.Time // When Ends was last called.
	endsErr      error
	importer     importerView

	expired  []hour.Hour // Ready hours that were past retention at listedAt.
	listedAt time.Time
}

// State is all that must outlive a Machine, apart from the books. It is stored as JSON.
type State struct {
	Partitions []*partition `json:"partitions"` // Sorted.
	// Removed is those whose topic no instance lists, or that no longer exist. They hold no hour, and
	// keep their cursors in case they come back.
	Removed []*partition `json:"removed,omitempty"`
	// Topics is those that some running instance lists, sorted.
	Topics []string `json:"topics,omitempty"`
	// FlagRoles has every flag that any owner has published with, as config.Flags.Roles gives them.
	FlagRoles map[string]string `json:"flag_roles,omitempty"`
	// Began is the source's first hour. No earlier one is whole.
	Began *hour.Hour `json:"began,omitempty"`
	// Revisions is the latest of each hour that late records can still revise.
	Revisions map[hour.Hour]int `json:"revisions,omitempty"`
	Passings  []passing         `json:"passings,omitempty"`
	// Next is the first hour that is not ready, once Started.
	Started bool      `json:"started"`
	Next    hour.Hour `json:"next"`
	// EmptyRun counts the empty hours just before Next.
	EmptyRun int `json:"empty_run"`
	// Hours has those with files in staging or work to do.
	Hours  map[hour.Hour]*work `json:"hours"`
	Hosts  map[string]*host    `json:"hosts"`
	Breaks []*offsetBreak      `json:"breaks"`
	// Deferred is records that their hours' stored books still lack.
	Deferred map[hour.Hour]*Book `json:"deferred,omitempty"`
	// Stale is files that were too old for their own hours. The next hour to close lists them.
	Stale []wire.File `json:"stale"`
	// Checking is the revisions that are ready and have no verdict. Their hours get no other until then.
	Checking map[hour.Hour]int `json:"checking"`
	// Commands are those not yet carried out, in order.
	Commands []wire.Command `json:"commands"`
	Outcomes []wire.Outcome `json:"outcomes"`
	Notices  []wire.Notice  `json:"notices"`
	// Purged is the latest hour that retention has purged. No record lands in it or before it.
	Purged *hour.Hour `json:"purged,omitempty"`
}

// work is what is still to be done for an hour.
type work struct {
	// Staged and Quarantined are the files that no manifest lists yet.
	Staged      []wire.File `json:"staged,omitempty"`
	Quarantined []wire.File `json:"quarantined,omitempty"`
	// Vanished says in words which staged files were gone when the hour was measured.
	Vanished []string `json:"vanished,omitempty"`
	Followed followed `json:"followed,omitzero"`
	// For a ready hour: when the first of those came, and when another hour first got records
	// that could change this one's count of the missing.
	LateSince    time.Time `json:"late_since,omitzero"`
	SuspectSince time.Time `json:"suspect_since,omitzero"`
	// CameAt is the time of the partition that brought the first of those. What was sent with them
	// is not all here until the other partitions have come as far.
	CameAt int64 `json:"came_at,omitempty"`
	// ReviseAt is zero until the hour's verdict has been looked up.
	ReviseAt time.Time `json:"revise_at,omitzero"`
}

func (w *work) messages() int64 {
	return wire.Records(w.Staged) + wire.Records(w.Quarantined) + w.Followed.Messages
}

// New returns a Machine that goes on from a stored state, or with nil starts at the origin.
func New(settings Settings, state *State, world World) *Machine {
	m := &Machine{
		Settings: settings, state: state, world: world, surveys: map[hour.Hour]*survey{}, results: map[hour.Hour][]event.Check{},
		rebuilds: map[hour.Hour]*Rebuild{}, fresh: map[hour.Hour]bool{}, held: map[hour.Hour]bool{}, listedUntil: map[string]time.Time{},
	}
	if state == nil {
		m.state = &State{Hours: map[hour.Hour]*work{}, Hosts: map[string]*host{}, Checking: map[hour.Hour]int{}}
		for _, start := range settings.Origin.Start {
			m.partition(start.Partition)
			m.notePartialStart(start)
		}
	}
	if m.state.Deferred == nil {
		m.state.Deferred = map[hour.Hour]*Book{}
	}
	if m.state.Revisions == nil {
		m.state.Revisions = map[hour.Hour]int{}
	}
	for _, p := range m.state.Partitions {
		m.state.Topics = union(m.state.Topics, []string{p.Topic})
	}
	if m.state.FlagRoles == nil {
		m.state.FlagRoles = map[string]string{}
	}
	m.books = bookshelf{world: world, held: map[hour.Hour]*shelved{}, deferred: m.state.Deferred, maxStreams: m.Source.Limits.Hosts}
	return m
}

func union(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

// State is to be stored with each plan, before the next call. It is not a copy.
func (m *Machine) State() *State { return m.state }

func (m *Machine) workOn(h hour.Hour) *work {
	if m.state.Hours[h] == nil {
		m.state.Hours[h] = &work{}
	}
	return m.state.Hours[h]
}

func (m *Machine) isReady(h hour.Hour) bool { return m.state.Started && h < m.state.Next }

func (m *Machine) window() hour.Hour { return hour.In(m.Source.Readiness.ReopenWindow) }

// tooOld reports whether an hour can no longer be reopened.
func (m *Machine) tooOld(h hour.Hour) bool {
	return !m.Whole && m.state.Started && (h < m.state.Next-1-m.window() || m.state.Purged != nil && h <= *m.state.Purged)
}

// isFinal reports whether no hour up to this one can be revised. One that is too old still can be,
// for what came in time, or by a recheck.
func (m *Machine) isFinal(h hour.Hour) bool {
	if !m.tooOld(h) {
		return false
	}
	for waiting := range m.state.Hours {
		if waiting <= h {
			return false
		}
	}
	return !slices.ContainsFunc(m.state.Commands, func(c wire.Command) bool { return c.Hour != 0 && c.Hour <= h })
}

func (m *Machine) grace() int64   { return int64(m.Source.Readiness.Grace / time.Second) }
func (m *Machine) maxWait() int64 { return int64(m.Source.Readiness.MaxWait / time.Second) }

// mark is the second that the source must reach before an hour can be ready.
func (m *Machine) mark(h hour.Hour) int64 { return h.End() + m.grace() }
