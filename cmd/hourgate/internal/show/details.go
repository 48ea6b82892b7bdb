package show

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/ops/report"
	"github.com/hourgate/hourgate/internal/storage/catalog"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/internal/words"
)

// maxPartitions is how many are listed, the furthest behind first.
const maxPartitions = 24

var bases = map[event.Basis]string{
	event.Complete:  "nothing was known to be missing when it closed",
	event.Tolerance: "some records are missing, but no more than readiness.tolerance allows",
}

var causes = map[wire.CauseKind]string{
	wire.Closed:      "the hour closed",
	wire.LateRecords: "late records",
	wire.Recount:     "another hour's records revealed or filled a gap",
	wire.Close:       "closed",
	wire.Accept:      "accepted",
	wire.Reject:      "rejected",
	wire.Recheck:     "rechecked",
}

// Details prints each hour in plain words, the answer first, with at most so many hosts' rows.
func Details(w io.Writer, s *report.Source, hosts int) {
	for _, h := range s.Hours {
		if h.Manifest != nil {
			ready(w, h, hosts)
		} else {
			notReady(w, s.Name, h)
		}
	}
	warnings(w, s)
}

// Verdict prints a revision's verdict, and each check that failed, warned or could not run.
func Verdict(w io.Writer, m *wire.Manifest) {
	state := string(m.Verdict())
	if m.Verdict() == event.Pending {
		state = "ready, and has no verdict yet"
	}
	colouredLine(w, state, "%s %s is %s (revision %d).", m.Source, m.Hour, state, m.Revision)
	if m.Purge != nil {
		Line(w, "  Its records were purged at %s by %s: %s", instant(m.PurgedAt), m.Purge.By, m.Purge.Reason)
	} else if !m.PurgedAt.IsZero() {
		Line(w, "  Retention purged its files at %s.", m.PurgedAt.Format(time.RFC3339))
	}
	for _, kind := range []struct {
		status event.Status
		verb   string
	}{{event.Fail, "failed"}, {event.Error, "could not run"}, {event.Warn, "warns"}} {
		for _, c := range m.Checks {
			if c.Status == kind.status {
				colouredLine(w, string(c.Status), "  %s %s: %s", c.Name, kind.verb, c.Message)
			}
		}
	}
}

func notReady(w io.Writer, source string, h report.Hour) {
	switch {
	case h.Error != "":
		Line(w, "%s %s has a damaged manifest, so its verdict is unknown.", source, h.Hour)
	case h.State == report.StateOpen:
		Line(w, "%s %s is not ready; %s committed so far.", source, h.Hour, words.Count(h.Records, "record"))
	case h.Hour.Time().After(time.Now()):
		Line(w, "%s %s is not ready: it has not begun. Hours are UTC, and it is now %s.", source, h.Hour, instant(time.Now()))
		return
	default:
		Line(w, "%s %s is not ready, and the gate knows of no record in it.", source, h.Hour)
	}
	for _, cause := range h.WaitsFor {
		Line(w, "  %s", cause)
	}
	partitions := slices.SortedStableFunc(slices.Values(h.Partitions), func(a, b wire.PartitionStatus) int { return a.Time.Compare(b.Time) })
	rows := make([][]string, len(partitions))
	for i, p := range partitions {
		state := "reading"
		if p.ReportedAt.IsZero() && p.Time.IsZero() {
			state = "not reported"
		} else if p.Quiet {
			state = "quiet"
		}
		rows[i] = []string{p.Label(), instant(p.Time), words.Number(p.Read - p.Committed), words.Number(p.End - p.Read), state}
	}
	if section(w, "PARTITION\tTIME\tUNCOMMITTED\tUNREAD\tSTATE", rows[:min(len(rows), maxPartitions)]); len(rows) > maxPartitions {
		Line(w, "  and %s further ahead; --json has all", words.Count(int64(len(rows)-maxPartitions), "partition"))
	}
}

func ready(w io.Writer, h report.Hour, hosts int) {
	m := h.Manifest
	Verdict(w, m)
	if m.Ruling != nil {
		Line(w, "  It was %s by %s: %s", causes[m.Ruling.Kind], m.Ruling.By, m.Ruling.Reason)
	}
	if len(h.Running) > 0 {
		Line(w, "  Checks still running since %s: %s", instant(m.ReadyAt), strings.Join(h.Running, ", "))
	}
	if r := h.Revising; r != nil {
		Line(w, "  Waiting for revision %d: %s, due at %s.", m.Revision+1, words.Count(r.Records, "late record"), instant(r.Due))
		for _, cause := range r.WaitsFor {
			Line(w, "    %s", cause)
		}
	}
	fmt.Fprintln(w)
	missing := words.Number(m.Stats.CountMissing)
	if lossIsUnknown(m.Checks) {
		missing = "an unknown number"
	}
	Line(w, "  %s from %s in %s; %s missing, %s malformed, %s in quarantine.", words.Count(h.Records, "record"), words.Count(m.Stats.Hosts, "host"),
		words.Count(int64(len(m.Files)), "file"), missing, words.Number(m.Stats.CountMalformed), words.Number(h.Quarantined))
	Line(w, "  Basis %s: %s.", m.Basis, basis(m))
	if len(m.SilentHosts) > 0 {
		Line(w, "  Silent hosts: %s.", silent(m))
	}
	if m.Stats.CountMissing > 0 {
		Line(w, "  The missing numbers: hourgate gaps %s %s", m.Source, m.Hour)
	}
	loads(w, h)
	Line(w, "  Folder: %s", m.Path)

	var others [][]string
	for _, c := range m.Checks {
		if c.Status == event.Pass || c.Status == event.Skipped {
			others = append(others, []string{c.Name, string(c.Status), c.Message})
		}
	}
	section(w, "CHECK\tRESULT\tFINDING", others)
	hostRows(w, h.Hosts, hosts)
	revisions(w, h.Revisions)
	attempts(w, h.Loads)
}

// basis says how the wait for an hour ended. A manifest does not keep how long the wait was.
func basis(m *wire.Manifest) string {
	if m.Basis != event.Deadline {
		return bases[m.Basis]
	}
	if m.Closing != nil {
		return "an operator closed it while it was still waiting"
	}
	var awaited []string
	if n := int64(m.Findings.SilentCount); n == 1 && len(m.SilentHosts) == 1 {
		awaited = append(awaited, "host "+words.Host(m.SilentHosts[0]))
	} else if n > 0 {
		awaited = append(awaited, words.Count(n, "silent host"))
	}
	if n := int64(len(m.Findings.Behind)); n == 1 {
		awaited = append(awaited, "partition "+m.Findings.Behind[0].Label())
	} else if n > 0 {
		awaited = append(awaited, words.Count(n, "partition"))
	}
	if len(awaited) == 0 && m.Stats.CountMissing > 0 { // Otherwise they may be within the tolerance.
		awaited = append(awaited, words.Count(m.Stats.CountMissing, "missing record"))
	}
	return fmt.Sprintf("stopped waiting for %s when readiness.max_wait ran out", cmp.Or(strings.Join(awaited, " and "), "more records"))
}

func silent(m *wire.Manifest) string {
	var names []string
	for _, name := range m.SilentHosts {
		names = append(names, words.Host(name))
	}
	if more := m.Findings.SilentCount - len(names); more > 0 {
		names = append(names, fmt.Sprintf("and %s more", words.Number(int64(more))))
	}
	return strings.Join(names, ", ")
}

func hostRows(w io.Writer, hosts []catalog.Row, limit int) {
	var rows [][]string
	for _, r := range hosts[:min(len(hosts), limit)] {
		missing := words.Number(r.Count("count_missing"))
		if percent, _ := r["percent_missing"].(float64); percent > 0 {
			missing += " (" + words.Percent(percent) + ")"
		}
		rows = append(rows, []string{
			words.Host(r.Text("hostname")), cmp.Or(r.Text("server_pid"), "-"), words.Number(r.Count("count_actual")), missing,
			words.Number(report.Duplicates(r)), words.Number(r.Count("count_restarts")), words.Number(r.Count("count_incomplete")),
			words.Number(r.Count("count_null_sequence")), words.Number(r.Count("count_bad_requests")),
		})
	}
	section(w, "HOST\tPROCESS\tRECORDS\tMISSING\tDUPLICATES\tRESTARTS\tNO TIME\tNO NUMBER\tBAD REQUESTS", rows)
	if limit > 0 && len(hosts) > limit {
		Line(w, "  and %s, none missing more; --hosts %d lists all", words.Count(int64(len(hosts)-limit), "other row"), len(hosts))
	}
}

func revisions(w io.Writer, all []report.Revision) {
	rows := make([][]string, len(all))
	for i, r := range all {
		cause := cmp.Or(causes[r.Cause.Kind], string(r.Cause.Kind))
		if r.Cause.By != "" {
			cause += fmt.Sprintf(" by %s: %s", r.Cause.By, r.Cause.Reason)
		}
		rows[i] = []string{fmt.Sprint(r.Revision), instant(r.At), string(r.Verdict), words.Number(r.Records), words.Number(r.Missing), cause}
	}
	section(w, "REVISION\tAT\tVERDICT\tRECORDS\tMISSING\tCAUSE", rows)
}
