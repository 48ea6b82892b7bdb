package consumer

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/hourgate/hourgate/internal/role"
	"github.com/hourgate/hourgate/internal/wire"
)

func (w *world) wantLanded(lines []string) {
	w.Helper()
	if got, _, _ := w.committed(); got != strings.Join(lines, "\n")+"\n" {
		w.Errorf("landed:\n%swant:\n%s", got, strings.Join(lines, "\n"))
	}
}

func (w *world) admin() *kadm.Client {
	client := must(w.Kafka.NewClient())
	w.Cleanup(client.Close)
	return kadm.NewClient(client)
}

func TestEachRecordLandsOnceAcrossRestarts(t *testing.T) {
	w := newWorld(t)
	w.send(records(0, 5)...)
	check(w.run())

	w.send(records(5, 10)...)
	w.broker.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.TxnOffsetCommit}, Err: kerr.TransactionalIDAuthorizationFailed, Count: 1})
	if w.run() == nil {
		t.Fatal("a commit that the broker refused gave no error")
	}
	check(w.run())
	w.wantLanded(records(0, 10))

	must(w.admin().DeleteGroup(t.Context(), w.Names.Group(role.Consumer)))
	w.send(records(10, 15)...)
	check(w.run())
	w.wantLanded(records(0, 15))
}

func TestAMalformedMessageIsQuarantinedWithItsOffset(t *testing.T) {
	w := newWorld(t)
	w.send(slices.Insert(records(0, 4), 2, "not JSON")...)
	check(w.run())
	w.wantLanded(records(0, 4))
	_, line, _ := w.committed()
	var q wire.Quarantined
	if err := json.Unmarshal([]byte(line), &q); err != nil || q.Offset != 2 || string(q.Value) != "not JSON" || q.Reason == "" {
		t.Errorf("the quarantine holds %s: %v", line, err)
	}
}

func TestOffsetsThatExpireUnreadAreABreak(t *testing.T) {
	w := newWorld(t)
	w.send(records(0, 3)...)
	check(w.run())
	w.send(records(3, 10)...)
	must(w.admin().DeleteRecords(t.Context(), kadm.Offsets{topic: {0: {Topic: topic, At: 7}}}))
	check(w.run())
	w.wantLanded(append(records(0, 3), records(7, 10)...))
	breaks := slices.DeleteFunc(w.commits(), func(c *wire.Commit) bool { return c.Break == "" })
	if len(breaks) != 1 || breaks[0].From.Offset != 3 || breaks[0].To.Offset != 7 || !strings.Contains(breaks[0].Break, "offsets 3 to 6") {
		t.Errorf("got breaks %s", wire.Marshal(breaks))
	}
}

func TestAFollowedSourceLandsOnlyFromWhereItTookOver(t *testing.T) {
	w := newWorld(t)
	w.Origin.Follows = true
	w.send(records(0, 3)...)
	check(w.run())
	if staged := must(w.Store.List(w.Names.Staging())); len(staged) > 0 {
		t.Errorf("staged %v while following", staged)
	}

	w.TakeOver = &wire.TakeOver{From: []wire.Cursor{{Partition: wire.Partition{Topic: topic}, Position: wire.Position{Offset: 6}}}}
	w.send(records(3, 10)...)
	check(w.run())
	w.wantLanded(records(6, 10))
	if _, _, counted := w.committed(); counted != 6 {
		t.Errorf("counted %d of the importer's 6 records", counted)
	}
}
