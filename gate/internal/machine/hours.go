package machine

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
)

// Hours knows which hours are ready, and what is still to be done for each.
type Hours struct {
	// Began is the source's first hour. No earlier one is whole.
	Began *hour.Hour `json:"began,omitempty"`
	// Ended is the last hour of a replay's input. No later one is whole.
	Ended *hour.Hour `json:"ended,omitempty"`
	// Next is the first hour that is not ready, once Started. EmptyRun counts the empty hours just before it.
	Started  bool      `json:"started"`
	Next     hour.Hour `json:"next"`
	EmptyRun int       `json:"empty_run"`
	// Work has the hours with files in staging, or a revision to come.
	Work map[hour.Hour]*Work `json:"hours"`
	// Revisions is the latest of each hour that late records can still revise.
	Revisions map[hour.Hour]int `json:"revisions,omitempty"`
	// Checking is the revisions that are ready and have no verdict. Their hours get no other until then.
	Checking map[hour.Hour]int `json:"checking"`
	// TooLate is files that were too old for their own hours. The next hour to close lists them.
	TooLate []wire.File `json:"stale"`
	// Purged is the latest hour that retention has purged. No record lands in it or before it.
	Purged *hour.Hour `json:"purged,omitempty"`
	// PurgedByHand is the hours that operators have purged. Their late records are dropped.
	PurgedByHand hour.Spans `json:"purged_by_hand,omitempty"`
	// Dropped is the files of those hours that were deleted before any manifest listed them. The next hour to close does.
	Dropped []wire.File `json:"dropped,omitempty"`

	window hour.Hour // How many hours back a record can land.
}

// Work is what is still to be done for an hour.
type Work struct {
	// Staged and Quarantined are the files that no manifest lists yet.
	Staged      []wire.File `json:"staged,omitempty"`
	Quarantined []wire.File `json:"quarantined,omitempty"`
	// Vanished says in words which staged files were gone when the hour was measured.
	Vanished []string `json:"vanished,omitempty"`
	Followed followed `json:"followed,omitzero"`
	// For a ready hour: when its first late file arrived, and when something else first happened that
	// could change its verdict.
	LateSince    time.Time `json:"late_since,omitzero"`
	RecountSince time.Time `json:"suspect_since,omitzero"`
	// CameAt is the time of the partition that brought the first of those. What was sent with them
	// is not all here until the other partitions have come as far.
	CameAt int64 `json:"came_at,omitempty"`
	// ReviseAt is zero until the hour's verdict has been looked up.
	ReviseAt time.Time `json:"revise_at,omitzero"`
}

func (w *Work) messages() int64 {
	return wire.Records(w.Staged) + wire.Records(w.Quarantined) + w.Followed.Messages
}

func (w *Work) isUnscheduled() bool { return !w.LateSince.IsZero() && w.ReviseAt.IsZero() }

func (hs *Hours) open(window hour.Hour) {
	if hs.window = window; hs.Work == nil {
		hs.Work, hs.Checking = map[hour.Hour]*Work{}, map[hour.Hour]int{}
	}
	if hs.Revisions == nil {
		hs.Revisions = map[hour.Hour]int{}
	}
}

// IsReady reports whether an hour has closed. Hours first become ready in order.
func (hs *Hours) IsReady(h hour.Hour) bool { return hs.Started && h < hs.Next }

// tooOld reports whether an hour can no longer be reopened.
func (hs *Hours) tooOld(h hour.Hour) bool {
	return hs.Started && (h < hs.Next-1-hs.window || hs.Purged != nil && h <= *hs.Purged)
}

// Unpublished returns an hour's work, which may be empty. It is not to be changed.
func (hs *Hours) Unpublished(h hour.Hour) *Work { return cmp.Or(hs.Work[h], &Work{}) }

func (hs *Hours) workOn(h hour.Hour) *Work {
	hs.Work[h] = hs.Unpublished(h)
	return hs.Work[h]
}

func (hs *Hours) anyUpTo(last hour.Hour, is func(*Work) bool) bool {
	for h, w := range hs.Work {
		if h <= last && is(w) {
			return true
		}
	}
	return false
}

// add takes a committed segment. CameAt is its partition's time.
func (hs *Hours) add(s wire.Segment, cameAt int64, now time.Time) {
	w := hs.workOn(s.Hour)
	if hs.IsReady(s.Hour) && w.LateSince.IsZero() {
		w.LateSince, w.CameAt = now, cameAt
	}
	switch {
	case s.Followed:
		w.Followed.add(s.File)
	case s.Sets == nil:
		w.Quarantined = append(w.Quarantined, s.File)
	default:
		w.Staged = append(w.Staged, s.File)
	}
}

// recountAround marks the ready hours, from one to another, whose gaps the records of an hour may change.
func (hs *Hours) recountAround(in, from, to hour.Hour, cameAt int64, now time.Time) {
	for h := max(from, hs.Next-1-hs.window); h <= to && hs.IsReady(h); h++ {
		if h != in && !hs.tooOld(h) {
			hs.recount(h, cameAt, now)
		}
	}
}

// recount has a ready hour measured again, since its verdict may have changed with no record of its own.
func (hs *Hours) recount(h hour.Hour, cameAt int64, now time.Time) {
	if w := hs.workOn(h); w.RecountSince.IsZero() {
		w.RecountSince, w.CameAt = now, cmp.Or(w.CameAt, cameAt)
	}
}

func (hs *Hours) dropRecount(h hour.Hour) {
	w := hs.Work[h]
	if w.RecountSince = (time.Time{}); w.LateSince.IsZero() {
		delete(hs.Work, h)
	}
}

// TakeStaging sets aside an hour's staged files that are gone or changed, given the sizes of those in
// staging by name. Each fails the hour.
func (hs *Hours) TakeStaging(h hour.Hour, sizes map[string]int64) {
	w := hs.Unpublished(h)
	w.Staged = slices.DeleteFunc(w.Staged, func(f wire.File) bool {
		size, exists := sizes[path.Base(f.Name)]
		if exists && size == f.Bytes {
			return false
		}
		w.Vanished = append(w.Vanished, fmt.Sprintf("segment %s, with offsets %d to %d of %s, was deleted or changed in staging",
			path.Base(f.Name), f.Offsets.First, f.Offsets.Last, f.Offsets.Label()))
		return true
	})
}
