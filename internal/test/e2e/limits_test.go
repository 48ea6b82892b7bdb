package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hourgate/hourgate/event"
)

func TestRecordsPastALimitGoToQuarantine(t *testing.T) {
	r := newRig(t, 1)
	r.source = ", limits: {record_size: 1KiB}"
	hosts := make(fleet, 1)
	good := hosts.records(at(h0, 0), at(h0, 62))
	with := func(i int, value string) string { return strings.TrimSuffix(good[i], "}") + `,"x":` + value + "}" }
	sized := func(i, size int) string { return with(i, `"`+strings.Repeat("x", size-len(with(i, `""`)))+`"`) }
	nested := func(i, depth int) string { return with(i, strings.Repeat("[", depth-1)+strings.Repeat("]", depth-1)) }
	bad := []string{sized(1, 1025), nested(2, 129)}
	good[1], good[2] = sized(1, 1024), nested(2, 128)
	r.send(slices.Concat(good[:10], bad, good[10:])...)
	r.start()

	equal(t, "malformed", r.good(h0, 360).Stats.CountMalformed, 2)
	r.landedOnce(good[:360])
	quarantine := strings.Join(r.lines("quarantine/text"), "\n")
	for _, reason := range []string{"larger than limits.record_size, 1024 bytes", "nested deeper than 128 levels"} {
		equal(t, reason, strings.Count(quarantine, reason), 1)
	}
}

// flooded sends two hours, with more records in the first, and expects that one alone to fail a check.
func flooded(r *rig, check, message string, more []string) {
	hosts := make(fleet, 3)
	values := slices.Concat(hosts.records(at(h0, 0), at(h0, 30)), more, hosts.records(at(h0, 30), at(h0, 120)))
	r.send(slices.Concat(values, hosts.records(at(h0, 120), at(h0, 122)))...)
	r.start()

	m := r.verdict(h0, 1)
	if c := checkOf(m, check); m.Verdict() != event.Bad || c.Status != event.Fail || !strings.Contains(c.Message, message) {
		r.Errorf("want %s to fail with %q, got %+v", check, message, m.Checks)
	}
	next := r.good(h0+1, 3*360)
	equal(r, "basis of the next hour", next.Basis, event.Complete)
	equal(r, "its silent hosts", len(next.SilentHosts), 0)
	r.landedOnce(values)
}

func madeUpHosts(names int, each uint64) (values []string) {
	for name := range names {
		for sequence := range each {
			values = append(values, record(1000+name, sequence, at(h0, 30).Format(time.RFC3339)))
		}
	}
	return values
}

func TestTooManyHostsFailTheirHourAlone(t *testing.T) {
	r := newRig(t, 2)
	r.source = ", limits: {hosts: 10}"
	flooded(r, "limits", "more than limits.hosts (10)", madeUpHosts(15, 2))
}

func TestHostsOfOneRecordFailTheirHourAlone(t *testing.T) {
	flooded(newRig(t, 2), "limits", "101 hosts have one record each", madeUpHosts(101, 1))
}

func TestStuckNumbersAreNeverGood(t *testing.T) {
	r := newRig(t, 1)
	var values []string
	for when := at(h0, 0); when.Before(at(h0, 62)); when = when.Add(10 * time.Second) {
		values = append(values, record(0, 0, when.Format(time.RFC3339)), record(1, 0, when.Format(time.RFC3339)))
	}
	r.send(values...)
	r.start()

	m := r.verdict(h0, 1)
	if c := checkOf(m, "limits"); m.Verdict() != event.Bad || !strings.Contains(c.Message, "the counters are stuck") {
		r.Errorf("want limits to fail for stuck counters, got %+v", m.Checks)
	}
}

func TestBadRequestsFailTheirHour(t *testing.T) {
	bad := fmt.Sprintf(`{"hostname":"cp0","sequence":0,"dt":%q,"http_method":"<BADREQ>"}`, at(h0, 30).Format(time.RFC3339))
	flooded(newRig(t, 2), "bad_requests", "30 bad requests", slices.Repeat([]string{bad}, 30))
}
