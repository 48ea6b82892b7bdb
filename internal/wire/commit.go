package wire

import (
	"time"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/stats"
)

// Message is one entry of a commits topic. Only Notice goes with another part.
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
	// Every is how often the instance says so.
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
	// Furthest is the latest time that it has had since the commit before, or 0.
	Furthest int64 `json:"furthest,omitempty"`
	// Lead is how far the later half of its hosts have come. Claimed is the time if its last record,
	// which no other bears out yet, is believed. Either is 0 or Time where it adds nothing.
	Lead    int64     `json:"lead,omitempty"`
	Claimed int64     `json:"claimed,omitempty"`
	At      time.Time `json:"at"`
}

// Commit says that the offsets [From, To) are in these segments, or, with a Break, in none.
type Commit struct {
	Progress
	To       Position  `json:"to"`
	Segments []Segment `json:"segments,omitempty"`
	// Break says in words why the partition goes on at To.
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
	// Malformed counts the messages of a quarantine file that were not records.
	Malformed int64 `json:"malformed,omitempty"`
}

// Report describes the offsets [From, Next), which are read but not committed. That is a fact about
// the log whoever states it, so reports need no transaction.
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
	// Preview holds each host's records from the start of an hour to its first one past the grace,
	// as far as no earlier report did. They show that the host has left the hour before, and
	// whether numbers are missing at the edge, without waiting for the next commit.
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
