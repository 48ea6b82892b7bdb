package camus_test

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/hourgate/hourgate/internal/hadoop/camus"
)

// outsideData holds two runs of Wikimedia's Camus history, and expected.json with what they
// should give. The repository does not include them, so the test skips without them.
const outsideData = "../../../../shared/data/camus"

type topicSummary struct {
	PreviousKeys   int             `json:"previous_keys"`
	ReadKeys       int             `json:"current_keys"`
	OldestPrevious int64           `json:"oldest_previous_ms"`
	OldestRead     int64           `json:"oldest_current_ms"`
	NextOffset     map[int32]int64 `json:"next_offset"`
}

func TestWikimediasProductionRuns(t *testing.T) {
	data, err := os.ReadFile(filepath.Join(outsideData, "expected.json"))
	if errors.Is(err, fs.ErrNotExist) {
		t.Skipf("needs Wikimedia's Camus history and its expected.json in %s", outsideData)
	}
	check(t, err)
	var expected struct {
		Runs map[string]struct {
			PreviousKeys int `json:"previous_keys"`
			ReadKeys     int `json:"current_keys"`
			Topics       map[string]topicSummary
		}
	}
	check(t, json.Unmarshal(data, &expected))

	history := open(t, outsideData)
	runs, err := camus.Runs(history)
	if err != nil || len(runs) != 2 || !slices.Equal(runs, slices.Sorted(maps.Keys(expected.Runs))) {
		t.Fatalf("runs %v, %v", runs, err)
	}
	for name, want := range expected.Runs {
		run, err := camus.ReadRun(history, name)
		check(t, err)
		if len(run.Previous) != want.PreviousKeys || len(run.Read) != want.ReadKeys {
			t.Errorf("%s: %d and %d keys, want %d and %d", name, len(run.Previous), len(run.Read), want.PreviousKeys, want.ReadKeys)
		}
		positions, err := camus.Positions(history, name)
		check(t, err)
		got := map[string]topicSummary{}
		for p, offset := range positions {
			topic, seen := got[p.Topic]
			if !seen {
				topic.NextOffset = map[int32]int64{}
				topic.PreviousKeys, topic.OldestPrevious = countAndOldest(run.Previous, p.Topic)
				topic.ReadKeys, topic.OldestRead = countAndOldest(run.Read, p.Topic)
				got[p.Topic] = topic
			}
			topic.NextOffset[p.Number] = offset
		}
		if !reflect.DeepEqual(got, want.Topics) {
			t.Errorf("%s:\n got %+v\nwant %+v", name, got, want.Topics)
		}
	}
}

func countAndOldest(keys []camus.Key, topic string) (count int, oldest int64) {
	for _, key := range keys {
		if key.Topic != topic {
			continue
		}
		if count++; count == 1 || key.Time.UnixMilli() < oldest {
			oldest = key.Time.UnixMilli()
		}
	}
	return count, oldest
}
