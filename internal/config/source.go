package config

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"
)

// Values of Source.Start, Source.Compression and Source.Hosts.
const (
	Earliest  = "earliest"
	Latest    = "latest"
	Gzip      = "gzip"
	Zstd      = "zstd"
	Fixed     = "fixed"
	Ephemeral = "ephemeral"
)

// Source is one or more topics judged together.
type Source struct {
	Name   string   `yaml:"name"`
	Topics []string `yaml:"topics"`
	// Start says where in Kafka a new source begins. It is ignored once the source has stored offsets.
	Start  string `yaml:"start"`
	Fields Fields `yaml:"fields"`
	// TimeZone is that of the times that name none.
	TimeZone string `yaml:"time_zone"`
	// Hosts is Fixed or Ephemeral. An ephemeral host that stops is neither waited for nor called silent.
	Hosts string `yaml:"hosts"`
	// Path is an hour's folder under the storage root.
	Path        string    `yaml:"path"`
	Compression string    `yaml:"compression"`
	Flags       Flags     `yaml:"flags"`
	Readiness   Readiness `yaml:"readiness"`
	// Retention is how long after its end an hour's records are kept; 0 is for ever.
	Retention time.Duration `yaml:"retention"`
	// Follow is nil if hourgate has always landed the files.
	Follow *Follow `yaml:"follow"`
	Commit Commit  `yaml:"commit"`
	Limits Limits  `yaml:"limits"`
	Checks Checks  `yaml:"checks"`
}

// Flags names the marker files of an hour's folder.
type Flags struct {
	Ready   []string `yaml:"ready"`
	Checked []string `yaml:"checked"`
	Good    []string `yaml:"good"`
}

// Readiness decides when an hour closes.
type Readiness struct {
	// Grace is how far past an hour's end the source's time must be before the hour closes. It allows for
	// records that arrive slightly out of order.
	Grace time.Duration `yaml:"grace"`
	// IdleAfter is how long a partition must be without records to stop holding hours open.
	IdleAfter time.Duration `yaml:"idle_after"`
	// MaxWait is how long a silent host or a gap may hold an hour open. Raising it delays every
	// loader; lowering it turns late records into revisions.
	MaxWait time.Duration `yaml:"max_wait"`
	// Tolerance is the percentage of an hour's records that may be missing without a wait.
	Tolerance float64 `yaml:"tolerance"`
	// ReviseAfter is how long late records wait, so that those that arrive together make one revision. The
	// wait doubles with each revision of a good hour.
	ReviseAfter time.Duration `yaml:"revise_after"`
	// ReopenWindow is how far behind the latest ready hour a record may be and still land.
	ReopenWindow time.Duration `yaml:"reopen_window"`
}

// Commit says when a consumer commits. Lower values mean less to read again after a crash, but more and
// smaller files.
type Commit struct {
	// Size is the compressed size of a partition's open segments that triggers a commit.
	Size Bytes `yaml:"size"`
	// Age is how long a record may stay uncommitted.
	Age time.Duration `yaml:"age"`
}

// Limits bound what input can make hourgate hold.
type Limits struct {
	// RecordSize is the largest record that lands; a larger one goes to quarantine.
	RecordSize Bytes `yaml:"record_size"`
	// Hosts is how many pairs of host and process id an hour keeps statistics for. Records of
	// further ones still land, and fail the hour's limits check.
	Hosts int `yaml:"hosts"`
	// FetchSize is the most that one fetch asks of one partition, in compressed bytes.
	FetchSize Bytes `yaml:"fetch_size"`
}

// Bytes is a size, written as a number or as 128MiB.
type Bytes int64

// DefaultSource returns a source with every optional key at its default.
func DefaultSource(name string, topics ...string) Source {
	return Source{
		Name:        name,
		Topics:      topics,
		Start:       Earliest,
		Fields:      Fields{Time: "dt", Host: "hostname", Process: "server_pid", Sequence: "sequence"},
		TimeZone:    "UTC",
		Hosts:       Fixed,
		Path:        "raw/${source}/year=${YEAR}/month=${MONTH}/day=${DAY}/hour=${HOUR}",
		Compression: Gzip,
		Flags:       Flags{Ready: []string{"_PARTITIONED"}, Checked: []string{"_CHECKED"}, Good: []string{"_GOOD"}},
		Readiness: Readiness{
			Grace: 30 * time.Second, IdleAfter: time.Minute, MaxWait: 15 * time.Minute,
			Tolerance: 0.01, ReviseAfter: 5 * time.Minute, ReopenWindow: 7 * 24 * time.Hour,
		},
		Commit: Commit{Size: 256 << 20, Age: 10 * time.Minute},
		Limits: Limits{RecordSize: 1 << 20, Hosts: 10_000, FetchSize: 1 << 20},
		Checks: defaultChecks(),
	}
}

// ExpectsHosts reports whether a host that stops is waited for, and then called silent.
func (s *Source) ExpectsHosts() bool { return s.Hosts != Ephemeral && s.Fields.Host != "" }

// Digest identifies the source's settings, so that a command can tell whether the daemon has the same.
func (s *Source) Digest() string {
	text, _ := json.Marshal(s) // It holds nothing that JSON lacks.
	return fmt.Sprintf("%x", sha256.Sum256(text))[:16]
}
