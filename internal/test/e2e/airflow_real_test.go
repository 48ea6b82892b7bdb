//go:build real

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/test/testenv"
)

func TestRealCloudEventsSDK(t *testing.T) {
	r := newRealRig(t, 1)
	printed, events := r.announceEveryType()
	var want strings.Builder
	for _, e := range events {
		fmt.Fprintln(&want, e.ID, e.Type, e.Source, e.Subject, e.Time.Unix(), e.Data.Stats.CountActual)
	}
	python := filepath.Join(testenv.Airflow(t), "python")
	equal(t, "what the SDK read", r.run(bytes.NewBufferString(printed), python, "testdata/read_cloudevents.py"), want.String())
}

func TestRealAirflow(t *testing.T) {
	r := newRealRig(t, 1)
	r.send(make(fleet, 2).records(at(h0, 0), at(h0, 122))...)
	r.start()
	r.events(4) // Two hours close while Airflow is down.
	a := r.startAirflow()
	a.succeeded("hourgate_dispatch")
	equal(t, "runs after the outage", len(a.succeeded("hourgate_hour")), 2)

	group := "airflow." + r.names.EventsTopic()
	offsets, err := r.admin.FetchOffsets(t.Context(), group)
	must(t, err)
	place, _ := offsets.Lookup(r.names.EventsTopic(), 0)
	equal(t, "the place is committed past the events", place.At >= 4, true)
	a.dispatch() // With nothing new.

	// Losing its place shows Airflow the events again, as a crash before the commit would.
	_, err = r.admin.DeleteGroup(t.Context(), group)
	must(t, err)
	r.says(0, "", "accept", "text", h0.String(), "--reason", "Airflow must not render {{ 6 * 7 }}")
	events := r.events(6)
	a.dispatch()

	good := []event.Event{events[1], events[5], events[3]} // In the order of their runs' ids.
	runs := a.succeeded("hourgate_hour")
	if len(runs) != len(good) {
		t.Fatalf("want a run for each of %s, got %s", announced(good), runs)
	}
	for i, e := range good {
		equal(t, "run", runs[i].ID, fmt.Sprintf("text.%s.%d", e.Subject, e.Data.Revision))
		var conf event.Event
		must(t, json.Unmarshal(runs[i].Conf, &conf))
		if e.Type != event.PartitionGood || !reflect.DeepEqual(conf, e) {
			t.Errorf("run %s was given\n%+v, want\n%+v", runs[i].ID, conf, e)
		}
		var result struct{ Value string }
		a.call(http.MethodGet, "/api/v2/dags/hourgate_hour/dagRuns/"+runs[i].ID+"/taskInstances/process/xcomEntries/return_value", "", &result)
		equal(t, "what the task saw", result.Value, fmt.Sprintf("%s:00:00Z revision %d: 720 records in %s", e.Subject, e.Data.Revision, e.Data.Path))
	}
	equal(t, "the reason arrives as text", bytes.Contains(runs[1].Conf, []byte("{{ 6 * 7 }}")), true)
}
