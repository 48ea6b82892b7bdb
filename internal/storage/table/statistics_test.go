package table

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/stats"
)

func TestHosts(t *testing.T) {
	data, err := Hosts([]stats.Row{
		{
			Host: "cp\xff1", Process: "7", Numbered: true, SequenceMin: math.MaxInt64, SequenceMax: math.MaxInt64 + 1,
			CountActual: 1, CountExpected: 2, CountDifferent: 3, CountDuplicate: 4, CountNullSequence: 5,
			PercentDifferent: 6, CountBadRequests: 7, CountIncomplete: 8, CountUnique: 9, CountMissing: 10,
			PercentMissing: 11, CountRestarts: 12,
		},
		{CountActual: 1},
	})
	got := mustRead(t, data, err)
	want := "[[cp\uFFFD1 7 9223372036854775807 <nil> 1 2 3 4 5 6 7 8 9 10 11 12]" +
		" [<nil> <nil> <nil> <nil> 1 <nil> <nil> 0 0 <nil> 0 0 0 0 0 0]]"
	if fmt.Sprint(got.Rows) != want {
		t.Errorf("got %v\nwant %s", got.Rows, want)
	}
}

func TestNoHosts(t *testing.T) {
	data, err := Hosts(nil)
	if got := mustRead(t, data, err); len(got.Rows) != 0 || len(got.Columns) != len(HostColumns) {
		t.Errorf("got %v", got)
	}
}

// An event's stats are promised to be the hourly row, name for name.
func TestHourlyAgreesWithTheEvent(t *testing.T) {
	for _, change := range []*float64{nil, new(-1.5)} {
		row := event.Stats{PercentChange: change, Verdict: event.Good}
		for i, fields := 0, reflect.ValueOf(&row).Elem(); i < fields.NumField(); i++ {
			if field := fields.Field(i); field.CanInt() {
				field.SetInt(int64(i + 1))
			} else if field.CanFloat() {
				field.SetFloat(float64(i) + 0.5)
			}
		}
		var want map[string]any
		if spelled, err := json.Marshal(row); err != nil || json.Unmarshal(spelled, &want) != nil {
			t.Fatal("the row is not JSON", err)
		}
		data, err := Hourly(row)
		got := mustRead(t, data, err)
		for name, value := range want {
			if i := slices.Index(got.Columns, name); i < 0 || fmt.Sprint(got.Rows[0][i]) != fmt.Sprint(value) {
				t.Errorf("want %s = %v in %v", name, value, got)
			}
		}
	}
}
