package icebergtable

import (
	"errors"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"

	"github.com/hourgate/hourgate/internal/hour"
	protocol "github.com/hourgate/hourgate/internal/storage/iceberg"
	"github.com/hourgate/hourgate/internal/storage/output"
)

// h0 is 2026-03-01T00.
const h0 hour.Hour = 492312

// apply changes a table's properties as a commit does.
func apply(properties iceberg.Properties, action protocol.Action, c output.Change) error {
	s := &session{Request: protocol.Request{Action: action, Source: "text", Change: c, First: h0, Since: c.Hour}}
	if action == protocol.Purge {
		s.Since = h0 - 100
	}
	p, _, err := s.advance(properties)
	if err == nil {
		set, removed := p.properties("text")
		maps.Copy(properties, set)
		for _, key := range removed {
			delete(properties, key)
		}
	}
	return err
}

func TestGoodThroughFollowsAnyOrderOfChanges(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		properties, settled, purged := iceberg.Properties{}, map[hour.Hour]bool{}, h0-5
		for number := range int64(60) {
			c := output.Change{Hour: h0 - 2 + hour.Hour(random.IntN(12)), Number: number + 1}
			action := protocol.Publish
			switch roll := random.IntN(40); {
			case roll == 0:
				action, purged = protocol.Purge, max(purged, c.Hour)
			case roll < 10:
				action, c.Skipped = protocol.Withdraw, roll < 3
				settled[c.Hour] = c.Skipped
			default:
				settled[c.Hour] = true
			}
			if err := apply(properties, action, c); (err != nil) != (action == protocol.Publish && c.Hour <= purged) {
				t.Fatalf("%s of %s, purged through %s: %v", action, c.Hour, purged, err)
			}
			want := ""
			for h := h0; settled[h] || h <= purged; h++ {
				want = h.String()
			}
			if got := properties["hourgate.good-through.text"]; got != want {
				t.Fatalf("good-through is %q, want %q, with %v", got, want, properties)
			}
		}
	}
}

func TestAnEarlierChangeIsDropped(t *testing.T) {
	properties := iceberg.Properties{}
	if err := apply(properties, protocol.Withdraw, output.Change{Hour: h0, Number: 7}); err != nil {
		t.Fatal(err)
	}
	for _, number := range []int64{6, 7} {
		if err := apply(properties, protocol.Publish, output.Change{Hour: h0, Number: number}); !errors.Is(err, errSuperseded) {
			t.Errorf("change %d after change 7: %v", number, err)
		}
	}
}

func TestAPropertyThatWasEditedIsNamed(t *testing.T) {
	for _, key := range []string{firstKey, settledKey, purgedKey, lastChangeKey} {
		err := apply(iceberg.Properties{key + "text": "soon"}, protocol.Publish, output.Change{Hour: h0, Number: 1})
		if err == nil || !strings.Contains(err.Error(), key+"text") {
			t.Errorf("%s: got %v", key, err)
		}
	}
}
