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
	V1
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
	// Rerun says that an operator has asked for another run, and that it has not begun.
	Rerun bool `json:"rerun,omitempty"`
	// Attempts holds the most recent ones, oldest first.
	Attempts []Attempt `json:"attempts"`
}

// LoadState is where a load stands, or how an attempt ended.
type LoadState string

const (
	LoadRunning   LoadState = "running"
	LoadSucceeded LoadState = "succeeded"
	// LoadFailed as the state of a receipt means that no retries are left. Until then the receipt is
	// LoadRetrying.
	LoadFailed   LoadState = "failed"
	LoadRetrying LoadState = "retrying"
	// LoadSkipped means that the configure program chose to run no job.
	LoadSkipped LoadState = "skipped"
	// LoadQueued is a receipt that waits for a rerun.
	LoadQueued LoadState = "queued"
	// LoadWithdrawn is a receipt whose hour has turned bad, or was purged before it was loaded.
	LoadWithdrawn LoadState = "withdrawn"
	// LoadPurged is a receipt whose output and logs were deleted, by the loader's retention or by an operator.
	LoadPurged LoadState = "purged"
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
	// Skipped is the configure program's reason.
	Skipped string `json:"skipped,omitempty"`
	// JobID names the job that the attempt started on a cluster.
	JobID string `json:"job_id,omitempty"`
	// Log is the file with the end of what the job printed, as other programs know it.
	Log string `json:"log,omitempty"`
	// Counts are the job's own figures. Refine gives rows, duplicates and odd.
	Counts map[string]int64 `json:"counts,omitempty"`
	// Warnings say what is wrong with the output of an attempt that succeeded.
	Warnings []string `json:"warnings,omitempty"`
}

// Loaded reports whether exactly the manifest's files have been loaded. The receipt may be nil.
func (r *Receipt) Loaded(m *Manifest) bool {
	return r != nil && !r.Rerun && r.State == LoadSucceeded && r.Digest == m.Digest()
}

// Skipped reports whether the configure program chose to leave exactly these files. The receipt may be nil.
func (r *Receipt) Skipped(m *Manifest) bool {
	return r != nil && !r.Rerun && r.State == LoadSkipped && r.Digest == m.Digest()
}

// GaveUp reports whether the loader has no retries left for the manifest. The receipt may be nil.
func (r *Receipt) GaveUp(m *Manifest) bool {
	return r != nil && !r.Rerun && r.State == LoadFailed && r.IsAbout(m)
}

// IsAbout reports whether the last attempt was given the manifest. A day's files can change while its last
// hour's revision stays.
func (r *Receipt) IsAbout(m *Manifest) bool {
	return r.Revision == m.Revision && r.Digest == m.Digest()
}

// Last returns the latest attempt, or nil.
func (r *Receipt) Last() *Attempt {
	if r == nil || len(r.Attempts) == 0 {
		return nil
	}
	return &r.Attempts[len(r.Attempts)-1]
}

// Warnings returns the last attempt's warnings if the load has succeeded. The receipt may be nil.
func (r *Receipt) Warnings() []string {
	if last := r.Last(); last != nil && r.State == LoadSucceeded {
		return last.Warnings
	}
	return nil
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
