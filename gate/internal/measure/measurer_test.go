package measure

import (
	"testing"
	"time"

	"github.com/hourgate/hourgate/gate/internal/machine"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/catalog"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/memstore"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/stats"
)

func TestGapsAreCountedAgainOnlyIfTheyMayBeFilled(t *testing.T) {
	const h = hour.Hour(490_000)
	settings := machine.Settings{Source: new(config.DefaultSource("text")), Policy: machine.Live{}}
	core := machine.New(settings, nil)
	m := New(t.Context(), Options{
		Settings: settings, State: core.State, Catalog: catalog.Catalog{Store: memstore.New("/", time.Now), Names: layout.For("test", settings.Source)},
	}, nil)
	after := func(in hour.Hour, missing int64, numbers ...uint64) *count {
		sets := &stats.Sets{}
		for _, n := range numbers {
			sets.Series("a", "").Add(stats.Record{Second: h.End() - 1 + int64(in-h), Timed: true, Sequence: n, Numbered: true})
		}
		commit := &wire.Commit{Segments: []wire.Segment{{Hour: in, Sets: sets, File: wire.File{Records: sets.Rows()}}}}
		if err := m.Add(core.Take(&wire.Message{Commit: commit}, time.Now())[0]); err != nil {
			t.Fatal(err)
		}
		ask := &machine.AskGaps{Hour: h, SourceTime: h.Start()}
		if err := m.AnswerGaps(ask); err != nil || ask.Answer.Count != missing {
			t.Fatalf("got %+v, %v; want %d missing", ask.Answer, err, missing)
		}
		return m.counts[h]
	}
	first := after(h, 3, 0, 1, 5, 6)
	if after(h+1, 3, 7, 8) != first {
		t.Error("higher numbers had the gaps counted again")
	}
	if after(h+1, 2, 3) == first {
		t.Error("a missing number did not")
	}
}
