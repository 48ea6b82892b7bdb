package wire

import "github.com/hourgate/hourgate/internal/hour"

// Command is an operator's. It goes through the commits topic, under Kafka's ACLs.
type Command struct {
	// ID finds the command's Outcome in the status.
	ID string `json:"id"`
	// Kind is Accept, Reject or Recheck, for an Hour, or Retire, for a Host.
	Cause
	Hour hour.Hour `json:"hour,omitzero"`
	// Seen is the revision that an Accept is meant for, if it is not 0.
	Seen int    `json:"seen,omitempty"`
	Host string `json:"host,omitempty"`
}

// The kinds of command. The first three make a revision.
const (
	Accept  CauseKind = "accept"
	Reject  CauseKind = "reject"
	Recheck CauseKind = "recheck"
	Retire  CauseKind = "retire"
)

// Outcome is what the gate made of a command.
type Outcome struct {
	ID string `json:"id"`
	// Revision is the one that it made, if any. Its checks may still be running.
	Revision int `json:"revision,omitempty"`
	// Refusal says why nothing was done.
	Refusal string `json:"refusal,omitempty"`
}
