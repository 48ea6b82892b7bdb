package wire

import (
	"time"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/stats"
)

// Message is one record of a commits topic. It has one of the fields below, except that Notice may accompany
// another.
type Message struct {
	V1
	Commit  *Commit  `json:"commit,omitempty"`
	Report  *Report  `json:"report,omitempty"`
	Command *Command `json:"command,omitempty"`
	Listing *Listing `json:"listing,omitempty"`
	// Notice tells operators of something that was put right without them.
	Notice string `json:"notice,omitempty"`
}

// Listing says which topics a running instance's configuration gives the source. The gate waits for
// every topic that any instance lists.
type Listing struct {
	Topics []string `json:"topics"`
	// Every is the interval at which the instance repeats its listing.
	Every time.Duration `json:"every_ns"`
}

// Progress is what commits and reports have in common.
type Progress struct {
	Partition
	// From is the previous commit's To.
	From Position `json:"from"`
	// Time is the partition's time, and FirstTime its time at the first records that this owner read,
	// or read after a break. Both are Unix seconds, and 0 if unknown.
	Time      int64 `json:"time"`
	FirstTime int64 `json:"first_time"`
	// Earliest is the earliest time among the very first of those records, or 0.
	Earliest int64 `json:"earliest,omitempty"`
	// Furthest is the highest that Time has been since the previous commit, or 0. Time can move back.
	Furthest int64 `json:"furthest,omitempty"`
	// Lead is the time that the faster half of the partition's hosts have reached. Claimed is what Time would
	// be if the latest record were trusted before a second one confirms it. Each is 0 or equal to Time when it
	// has nothing to add.
	Lead    int64     `json:"lead,omitempty"`
	Claimed int64     `json:"claimed,omitempty"`
	At      time.Time `json:"at"`
}

// Commit says that the records at the offsets [From, To) are stored in Segments. If Break is set, the
// partition jumped from From to To instead, and there are no segments.
type Commit struct {
	Progress
	To       Position  `json:"to"`
	Segments []Segment `json:"segments,omitempty"`
	// Break is the reason for the jump, as a sentence for operators.
	Break string `json:"break,omitempty"`
}

// Segment is a file in staging, with its statistics.
type Segment struct {
	Hour hour.Hour `json:"hour"`
	File File      `json:"file"`
	// Sets is nil for a quarantine file.
	Sets *stats.Sets `json:"sets,omitempty"`
	// Followed says that another importer lands these messages. File then has only a count and offsets.
	Followed bool `json:"followed,omitempty"`
	// Untimed counts the records that have no usable time, and whose hour is therefore a guess.
	Untimed int64 `json:"untimed,omitempty"`
	// Malformed counts the messages of a quarantine file that were not records.
	Malformed int64 `json:"malformed,omitempty"`
}

// Report describes the offsets [From, Next), which are read but not committed. What it says of the partition
// is true even if the sender no longer owns it, so reports are written without a transaction.
type Report struct {
	Progress
	// Next is the first offset not read, and End the log's end.
	Next int64 `json:"next"`
	End  int64 `json:"end"`
	// Idle is how long the broker had been confirming, as of At, that there is no new record.
	Idle time.Duration `json:"idle_ns"`
	// Uncommitted counts the messages of each hour.
	Uncommitted map[hour.Hour]int64 `json:"uncommitted,omitempty"`
	// Hints says what all the partition's recent messages lacked, and which setting would mend that.
	Hints []string `json:"hints,omitempty"`
	// Preview holds each host's sequence numbers from the start of an hour up to its first record after the
	// grace period, except those that an earlier report held. From them the gate can tell, without waiting for
	// the next commit, that the host has finished the previous hour, and whether numbers are missing at the
	// boundary.
	Preview map[hour.Hour]*stats.Sets `json:"preview,omitempty"`
}

// Quarantined is one line of a quarantine file.
type Quarantined struct {
	V1
	Partition
	Offset int64  `json:"offset"`
	Reason string `json:"reason"`
	// Value is the message in base64, or null.
	Value []byte `json:"value"`
}
