package wire

import (
	"time"

	"github.com/hourgate/hourgate/internal/hour"
)

// Command is an operator's. It goes through the commits topic, under Kafka's ACLs.
type Command struct {
	// ID finds the command's Outcome in the status, or a rerun in LoadProgress.
	ID string `json:"id"`
	// Kind is Accept, Reject, Recheck, Close or Purge, for an Hour; Retire, for a Host; or Reload, with Rerun.
	Cause
	Hour hour.Hour `json:"hour,omitzero"`
	// Seen is the revision that an Accept is meant for, if it is not 0.
	Seen  int    `json:"seen,omitempty"`
	Host  string `json:"host,omitempty"`
	Rerun *Rerun `json:"rerun,omitempty"`
	// Files are for PurgeQuarantined: some of those in the hour's quarantine, by base name.
	Files []string `json:"files,omitempty"`
}

// Rerun asks a loader to load some hours, whatever it has done for them before.
type Rerun struct {
	Loader string    `json:"loader"`
	First  hour.Hour `json:"first"`
	Last   hour.Hour `json:"last"`
}

// MaxRerunHours is a little over a year.
const MaxRerunHours = 10_000

// LoadProgress keeps the cost of the loaders' scan from growing with history. Whatever work is left is
// in an hour from Scan onwards, or is told of by an event from offset Events onwards.
type LoadProgress struct {
	V1
	Scan   hour.Hour `json:"scan_from"`
	Events int64     `json:"events_offset"`
	// First is where each loader began.
	First map[string]hour.Hour `json:"first"`
	// Reruns are the ids of the latest rerun commands whose hours have been queued.
	Reruns []string `json:"reruns,omitempty"`
	// Added is when each loader was last given hours that were ready already.
	Added map[string]time.Time `json:"added,omitempty"`
	// AliveAt is renewed when an owner begins, and every LoadHeartbeat while a job runs. The first release lacks it.
	AliveAt time.Time `json:"alive_at,omitzero"`
	// Purged has, by loader, the hours whose output and logs have been deleted.
	Purged map[string]hour.Spans `json:"purged,omitempty"`
}

// LoadHeartbeat lets a reader tell a running job from a receipt that a stopped instance has left.
const LoadHeartbeat = 30 * time.Second

// The kinds of command. The first four make a revision.
const (
	Accept           CauseKind = "accept"
	Reject           CauseKind = "reject"
	Recheck          CauseKind = "recheck"
	Close            CauseKind = "close"
	Purge            CauseKind = "purge"
	PurgeQuarantined CauseKind = "purge-quarantined"
	Retire           CauseKind = "retire"
	Reload           CauseKind = "rerun"
)

// Outcome is what the gate made of a command.
type Outcome struct {
	ID string `json:"id"`
	// Revision is the one that it made, if any. Its checks may still be running.
	Revision int `json:"revision,omitempty"`
	// Retired counts the hosts that a Retire matched.
	Retired int `json:"retired,omitempty"`
	// Refusal says why nothing was done.
	Refusal string `json:"refusal,omitempty"`
	// Rerun is for the loaders of the first release, which take reruns from the status.
	Rerun *Rerun `json:"rerun,omitempty"`
}
