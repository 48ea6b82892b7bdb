package kafka

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/hourgate/hourgate/internal/wire"
)

func TestLargeCommitsSurviveInterleavingAndARestart(t *testing.T) {
	var parts [2][]*kgo.Record
	for i := range parts {
		c := &wire.Commit{Progress: wire.Progress{Partition: wire.Partition{Topic: "t", Number: int32(i)}}, Break: strings.Repeat("ab"[i:i+1], 2*maxPart)}
		parts[i], _ = Records("commits", &wire.Message{Commit: c})
	}
	report, _ := Records("commits", &wire.Message{Report: &wire.Report{Next: 7}})
	if len(parts[0]) != 3 || len(report) != 1 {
		t.Fatalf("%d and %d records, want 3 and 1", len(parts[0]), len(report))
	}

	var got []*wire.Message
	begun := Assembler{}
	for _, record := range []*kgo.Record{parts[0][0], parts[1][0], report[0], parts[1][1], parts[0][1], parts[0][2], parts[1][2]} {
		m, err := begun.Add(record)
		if err != nil {
			t.Fatal(err)
		}
		if m != nil {
			got = append(got, m)
		}
		stored := wire.Marshal(begun)
		if begun = nil; json.Unmarshal(stored, &begun) != nil {
			t.Fatal("the assembler cannot be stored")
		}
	}
	if len(got) != 3 || got[0].Report.Next != 7 || got[1].Commit.Break != strings.Repeat("a", 2*maxPart) || got[2].Commit.Break != strings.Repeat("b", 2*maxPart) {
		t.Errorf("got %d messages, or not those that were sent", len(got))
	}
}
