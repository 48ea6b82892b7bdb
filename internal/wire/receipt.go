package wire

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hourgate/hourgate/internal/hour"
)

// Receipt is what one loader has done for one hour.
type Receipt struct {
	Versioned
	Loader string    `json:"loader"`
	Source string    `json:"source"`
	Hour   hour.Hour `json:"hour"`
	State  LoadState `json:"state"`
	// Revision and Digest say what the last attempt was given.
	Revision int    `json:"revision"`
	Digest   string `json:"digest"`
	// Failures counts the failed attempts at Revision. RetryAt is set while State is LoadRetrying.
	Failures int       `json:"failures"`
	RetryAt  time.Time `json:"retry_at,omitzero"`
	// Attempts holds the most recent ones, oldest first.
	Attempts []Attempt `json:"attempts"`
}

// LoadState is where a load stands, or how an attempt ended.
type LoadState string

const (
	LoadRunning   LoadState = "running"
	LoadSucceeded LoadState = "succeeded"
	// LoadFailed in a receipt means that the retries are used up. Until then it is LoadRetrying.
	LoadFailed   LoadState = "failed"
	LoadRetrying LoadState = "retrying"
	// LoadWithdrawn is a receipt whose hour has turned bad.
	LoadWithdrawn LoadState = "withdrawn"
	// LoadInterrupted is an attempt cut short by a change of owner, or because its hour turned bad.
	LoadInterrupted LoadState = "interrupted"
)

// Attempt is one run of a loader.
type Attempt struct {
	Revision int `json:"revision"`
	// Number counts from 1 within the revision.
	Number  int       `json:"number"`
	State   LoadState `json:"state"`
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended,omitzero"`
	Error   string    `json:"error,omitempty"`
	// Counts are the job's own figures. Refine gives rows, duplicates and odd.
	Counts map[string]int64 `json:"counts,omitempty"`
}

// Loaded reports whether exactly the manifest's files have been loaded. The receipt may be nil.
func (r *Receipt) Loaded(m *Manifest) bool {
	return r != nil && r.State == LoadSucceeded && r.Digest == m.Digest()
}

// GaveUp reports whether the loader has no retries left for the manifest. The receipt may be nil.
func (r *Receipt) GaveUp(m *Manifest) bool {
	return r != nil && r.State == LoadFailed && r.Revision == m.Revision
}

// Last returns the latest attempt, or nil.
func (r *Receipt) Last() *Attempt {
	if r == nil || len(r.Attempts) == 0 {
		return nil
	}
	return &r.Attempts[len(r.Attempts)-1]
}

// Digest identifies the list of files, in whatever order.
func (m *Manifest) Digest() string {
	lines := make([]string, len(m.Files))
	for i, f := range m.Files {
		lines[i] = fmt.Sprintf("%q %d %s\n", f.Name, f.Bytes, f.Checksum)
	}
	slices.Sort(lines)
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(strings.Join(lines, ""))))
}
