package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
)

func (r *rig) sendCopies(client *kgo.Client, partition int32, copies int, value string) {
	records := make([]*kgo.Record, copies)
	for i := range records {
		records[i] = &kgo.Record{Topic: r.topic, Partition: partition, Value: []byte(value)}
	}
	must(r, client.ProduceSync(r.Context(), records...).FirstErr())
}

func (r *rig) prints(code int, want string, args ...string) string {
	r.Helper()
	out, got := r.cli(args...)
	if got != code || !strings.Contains(out, want) {
		r.Errorf("%s: want exit %d and %q, got exit %d:\n%s", args, code, want, got, out)
	}
	return out
}

func TestSamplingATopic(t *testing.T) { samplingATopic(newRig(t, 3)) }

func samplingATopic(r *rig) {
	check, sample := []string{"config", "check", "--connect", "--json"}, []string{"init", "--topic", r.topic}
	r.prints(0, `"warnings":[]`, check...)
	r.prints(2, "has no committed records", sample...)

	r.sendCopies(r.client, 0, 2000, "\x00\x00\x00\x00\x01\x06abc\x02")
	r.prints(2, "Avro and Protobuf", check...)
	r.prints(2, "Avro and Protobuf", sample...)

	// Only the newest count, and an open transaction is neither read nor waited for.
	for partition := range int32(2) {
		r.sendCopies(r.client, partition, 6000, `{"time":"2026-03-01T14:00:00Z","hostname":"a"}`)
	}
	open := r.newClient(kgo.TransactionalID(r.name))
	must(r, open.BeginTransaction())
	r.sendCopies(open, 1, 10, `{"uncommitted":1}`)
	r.prints(0, fmt.Sprintf(`warning: source text, topic %s: the records have no "dt" key`, r.topic), check...)
	out := r.prints(0, "a sample of 9,990 records", "init", "--brokers", r.brokers[0], "--topic", r.topic)
	for _, want := range []string{r.brokers[0], "topics: [" + r.topic + "]", "time: time\n"} {
		if !strings.Contains(out, want) {
			r.Errorf("init does not write %q:\n%s", want, out)
		}
	}
	r.source = ", fields: {time: time, sequence: null}"
	r.prints(0, `"warnings":[]`, check...)
}
