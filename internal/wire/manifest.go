package wire

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/layout"
)

// Manifest is one revision of one hour. It is written as pending if its checks take time, and once
// more with their verdict.
type Manifest struct {
	V1
	Source   string      `json:"source"`
	Hour     hour.Hour   `json:"hour"`
	Revision int         `json:"revision"`
	Basis    event.Basis `json:"basis"`
	Cause    Cause       `json:"cause"`
	// Path is the hour's folder and URL this manifest, as other programs know them.
	Path      string    `json:"path"`
	URL       string    `json:"manifest"`
	ReadyAt   time.Time `json:"ready_at"`
	CheckedAt time.Time `json:"checked_at,omitzero"`
	// PurgedAt is when the files were deleted: by retention, or by the operator's command in Purge.
	PurgedAt time.Time `json:"purged_at,omitzero"`
	Purge    *Cause    `json:"purge,omitempty"`
	// Files are all the raw segments of the hour so far, not only this revision's.
	Files       []File        `json:"files"`
	Quarantine  []File        `json:"quarantine"`
	Stats       event.Stats   `json:"stats"`
	Checks      []event.Check `json:"checks"`
	SilentHosts []string      `json:"silent_hosts"`
	// Deleted is files of purged hours that no manifest of their own lists. It accounts for their offsets.
	Deleted []File `json:"deleted,omitempty"`
	// Accepted holds, by check, the value that an operator accepted. Later revisions pass unless it grows.
	Accepted map[string]float64 `json:"accepted,omitempty"`
	// Ruling is the operator's accept or reject command that is still in force, if any.
	Ruling *Cause `json:"ruling,omitempty"`
	// Closing is the close command that ended the wait for the hour, if one did.
	Closing *Cause `json:"closing,omitempty"`
	// Flags names every checked or good flag that may have been raised on the hour.
	Flags    []string `json:"flags,omitempty"`
	Findings Findings `json:"findings"`
}

// Findings is what the checks need besides Stats.
type Findings struct {
	// Unnumbered says that fields.sequence was null, so that any numbers were ignored.
	Unnumbered bool `json:"unnumbered,omitempty"`
	// Unusable counts the rows that lack a time, or a number that they should have.
	Unusable int64 `json:"unusable"`
	// Unmeasured counts the rows that landed but are in no figure, because a limit was reached.
	Unmeasured int64 `json:"unmeasured"`
	// SeenOnce counts the hosts of which one record is known, in this hour.
	SeenOnce int64 `json:"strangers,omitempty"`
	// NewHosts counts the hosts that were first seen in this hour.
	NewHosts int64 `json:"new_hosts,omitempty"`
	// Followed counts the messages, malformed ones too, that were left for another importer to land.
	Followed int64 `json:"followed,omitempty"`
	// Breaks says in words which offsets the hour may lack or repeat.
	Breaks []string `json:"breaks,omitempty"`
	// Vanished says in words which committed segments were gone when they were to be published.
	Vanished []string `json:"vanished,omitempty"`
	// Mismatches is how the hour's folder differed from Files, just before the flags were raised.
	Mismatches []Flaw `json:"mismatches,omitempty"`
	// Uncounted is the files that could not be read when the statistics were rebuilt.
	Uncounted []Flaw `json:"uncounted,omitempty"`
	// Dropped is the missing or damaged files that an accept took out of Files.
	Dropped []File `json:"dropped,omitempty"`
	// Excused is the mismatches that an accept overrode. It covers no others.
	Excused []Flaw `json:"excused,omitempty"`
	// LostManifest is a revision whose manifest was missing or damaged when the next was made.
	LostManifest int `json:"lost_manifest,omitempty"`
	// Behind is the partitions that had not passed the hour, and were not waited for.
	Behind []Behind `json:"behind,omitempty"`
	// Elsewhere counts the rows whose numbers belong in this hour, but which landed in another.
	Elsewhere int64 `json:"elsewhere,omitempty"`
	// Nameless counts the numbered rows that have no host name. SeveralSenders says that their numbers come
	// from more than one counter, so gaps among them do not show loss.
	Nameless       int64 `json:"nameless,omitempty"`
	SeveralSenders bool  `json:"several_senders,omitempty"`
	// Outage is nil if too few records have a time, and any number that they should have, to measure it.
	Outage *Outage `json:"outage,omitempty"`
	// Losers are the hosts with the most missing records, the worst first.
	Losers []HostCount `json:"losers,omitempty"`
	// SilentCount is how many hosts are silent, which may be more than SilentHosts lists. SilentPercent is
	// their share of the usual traffic.
	SilentCount   int     `json:"silent_count"`
	SilentPercent float64 `json:"silent_percent"`
}

// Flaw is something wrong with one file of an hour, or with the hour if Name is empty.
type Flaw struct {
	// Name is relative to the storage root.
	Name string `json:"name,omitempty"`
	Why  string `json:"why"`
}

// Behind is a partition that an hour did not wait for.
type Behind struct {
	Partition
	// Time is the partition's when the hour closed, in Unix seconds, or 0.
	Time int64 `json:"time"`
	// Percent is its usual share of the traffic.
	Percent float64 `json:"percent"`
	// Unread says that it had offsets that were not read, or records of the hour that were not committed.
	Unread bool `json:"unread,omitempty"`
}

// Outage describes the times at which the whole source sent nothing.
type Outage struct {
	// Seconds adds up the silences that may hide loss. From and To are the longest of them.
	Seconds int64     `json:"seconds"`
	From    time.Time `json:"from,omitzero"`
	To      time.Time `json:"to,omitzero"`
	// RateBefore is the records a second that came before an outage that lasts to the end of the hour, or 0.
	RateBefore float64 `json:"rate_before,omitempty"`
	// Silences holds the start and end of each silence of a minute or more, in seconds from the hour's start.
	// The same silences a week later count as usual, and not as an outage.
	Silences [][2]int64 `json:"silences,omitempty"`
}

// HostCount is a number of one host's records.
type HostCount struct {
	Host  string `json:"host"`
	Count int64  `json:"count"`
}

// MostOf returns the few hosts with the largest counts.
func MostOf(counts map[string]int64) []HostCount {
	var hosts []HostCount
	for name, count := range counts {
		hosts = append(hosts, HostCount{Host: name, Count: count})
	}
	slices.SortFunc(hosts, func(a, b HostCount) int { return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Host, b.Host)) })
	return hosts[:min(len(hosts), 3)]
}

// Cause says why a revision was made.
type Cause struct {
	Kind CauseKind `json:"kind"`
	// By and Reason are an operator's.
	By     string `json:"by,omitempty"`
	Reason string `json:"reason,omitempty"`
}

// CauseKind is what led to a revision.
type CauseKind string

// Closed is the cause of an hour's first revision. Recount means that records of another hour revealed or
// filled a gap in this one.
const (
	Closed      CauseKind = "closed"
	LateRecords CauseKind = "late-records"
	Recount     CauseKind = "recount"
)

// File is one segment.
type File struct {
	// Path is the file as other programs know it; Name is the same, relative to the storage root.
	// Both are set when the file is published. Until then Name is its name in staging.
	Path    string `json:"path,omitempty"`
	Name    string `json:"name"`
	Records int64  `json:"records"`
	Bytes   int64  `json:"bytes"`
	// Checksum is crc32c: and eight hex digits, over the stored bytes.
	Checksum string  `json:"checksum,omitempty"`
	Offsets  Offsets `json:"offsets,omitzero"`
	// Foreign marks another importer's file, as found in the hour's folder. Only its name and size are known.
	Foreign bool `json:"foreign,omitempty"`
	// QuarantinedIn is the hour whose quarantine has the file. Only the gate's state has it, until a manifest lists the file.
	QuarantinedIn hour.Hour `json:"quarantined_in,omitzero"`
	Reading
}

// Offsets says where in Kafka a file's records came from.
type Offsets struct {
	Partition
	Epoch int `json:"epoch"`
	// First and Last are the offsets of the file's first and last record.
	First int64 `json:"first"`
	Last  int64 `json:"last"`
	// The commit covered [From, To), and put CommitRecords records into all its files together. Its
	// other offsets held transaction markers or aborted records.
	From          int64 `json:"from"`
	To            int64 `json:"to"`
	CommitRecords int64 `json:"commit_records"`
}

// Verdict is pending, good or bad.
func (m *Manifest) Verdict() event.Verdict { return m.Stats.Verdict }

// IsGood is false for nil.
func (m *Manifest) IsGood() bool { return m != nil && m.Verdict() == event.Good }

// IsStandIn reports whether the gate made the manifest up, in place of one that is missing or damaged.
func (m *Manifest) IsStandIn() bool { return m != nil && m.Findings.LostManifest == m.Revision }

// Copy returns a manifest that can be changed. That of nil is a source's hour before any revision.
func (m *Manifest) Copy(source string, h hour.Hour) *Manifest {
	if m == nil {
		return &Manifest{Source: source, Hour: h, Files: []File{}, Quarantine: []File{}}
	}
	c := *m
	c.Files, c.Quarantine, c.Checks = slices.Clone(c.Files), slices.Clone(c.Quarantine), slices.Clone(c.Checks)
	return &c
}

// Afresh returns a copy with no ruling, and with any files that an accept dropped.
func (m *Manifest) Afresh() *Manifest {
	c := m.Copy(m.Source, m.Hour)
	c.Accepted, c.Ruling, c.Findings.Excused = nil, nil, nil
	c.Files, c.Findings.Dropped = append(c.Files, c.Findings.Dropped...), nil
	return c
}

// Quarantined counts the messages in the quarantine files that the manifest lists.
func (m *Manifest) Quarantined() int64 { return Records(m.Quarantine) }

// Records adds up some files' records.
func Records(files []File) (n int64) {
	for _, f := range files {
		n += f.Records
	}
	return n
}

// Variables returns every ${name} that queries, arguments and properties may use.
func (m *Manifest) Variables() layout.Variables {
	v := layout.HourVariables(m.Source, m.Hour)
	v["path"], v["manifest"], v["revision"] = m.Path, m.URL, strconv.Itoa(m.Revision)
	return v
}

// Event describes the revision. A load event's caller adds to the id and the data.
func (m *Manifest) Event(kind event.Type, at time.Time) event.Event {
	data := event.Data{
		Source: m.Source, Hour: m.Hour.Time(), Revision: m.Revision, Basis: m.Basis,
		Path: m.Path, Manifest: m.URL, Stats: m.Stats, Quarantined: m.Quarantined(),
		SilentHosts: append([]string{}, m.SilentHosts...),
		Checks:      append([]event.Check{}, m.Checks...),
	}
	if kind == event.PartitionReady {
		data.Stats.Verdict, data.Checks = event.Pending, []event.Check{}
	}
	return event.Event{
		SpecVersion:     "1.0",
		ID:              fmt.Sprintf("%s/%s/%d/%s", m.Source, m.Hour, m.Revision, ShortType(kind)),
		Source:          "/hourgate/" + m.Source,
		Type:            kind,
		Subject:         m.Hour.String(),
		Time:            at.UTC().Truncate(time.Second),
		DataContentType: "application/json",
		Data:            data,
	}
}

// ShortType is an event type without its prefix. Filters take either form.
func ShortType(kind event.Type) string { return strings.TrimPrefix(string(kind), "hourgate.") }
