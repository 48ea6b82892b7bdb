package e2e

import (
	"path"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/test/testenv"
	"github.com/hourgate/hourgate/internal/wire"
)

// A commit closes its files, and then takes these steps. The gate and the loaders have such tests of their own.
func TestConsumerKilledAtEachStepOfACommit(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		at        kmsg.Key
		carriedOn bool // The broker carries out the request in hand.
	}{
		"files closed":    {kmsg.Produce, false},
		"commit produced": {kmsg.AddOffsetsToTxn, false},
		"group added":     {kmsg.TxnOffsetCommit, false},
		"offset added":    {kmsg.EndTxn, false},
		"committed":       {kmsg.EndTxn, true},
	} {
		t.Run(name, func(t *testing.T) {
			r, hosts := newRig(t, 1), make(fleet, 2)
			values := hosts.records(at(h0, 0), at(h0, 62))
			doomed := r.start("--roles", "consumer")
			testenv.Eventually(r, "the consumer has committed its starting place", func() bool {
				offsets, err := r.admin.FetchOffsets(r.Context(), r.names.Group("consumer"))
				return err == nil && offsets[r.topic][0].Metadata != ""
			})
			var killed atomic.Bool
			r.broker.ControlKey(c.at.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
				if produce, ok := request.(*kmsg.ProduceRequest); killed.Load() || ok && produce.TransactionID == nil {
					return nil, nil, false
				}
				doomed.signal(syscall.SIGKILL)
				<-doomed.exited
				killed.Store(true)
				if c.carriedOn {
					return nil, nil, false
				}
				return nil, kerr.NetworkException, true
			})
			r.send(values...)
			testenv.Eventually(r, "the consumer is killed", killed.Load)
			equal(t, "it left files", len(r.segments(r.names.Staging())) > 0, true)
			r.start()
			r.wholeHours(1, hosts, values)
		})
	}
}

// The job's memory is capped, so that it runs out before the machine does.
func TestAJobThatEatsMemoryReplacesNoOutput(t *testing.T) {
	r := newRig(t, 1)
	const output = "out/${source}/${YEAR}${MONTH}${DAY}${HOUR}"
	r.loaders(object{"name": "eats", "type": "command", "retries": 0, "output": output, "command": script(
		`echo "revision $1" > "$2/rows"; [ "$1" = 1 ] || { ulimit -c 0; ulimit -v 131072; x=x; while :; do x=$x$x; done; }`, "${revision}", "${output}")})
	hosts := make(fleet, 2)
	values := hosts.records(at(h0, 0), at(h0, 122))
	r.send(values[1:800]...)
	r.start()
	r.load("eats", h0, wire.LoadSucceeded, 1)

	r.send(values[0])
	r.load("eats", h0, wire.LoadFailed, 2)
	rows, err := store.ReadFile(r.store, path.Join(layout.HourVariables("text", h0).Expand(output), "rows"))
	must(t, err)
	equal(t, "the output", string(rows), "revision 1\n")

	r.send(values[800:]...)
	r.good(h0+1, 720)
	r.load("eats", h0+1, wire.LoadSucceeded, 1)
	r.landedOnce(values[:1440])
}
