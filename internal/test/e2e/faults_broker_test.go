package e2e

import (
	"errors"
	"net"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/hourgate/hourgate/internal/test/testenv"
)

// muteListener's connections close in place of a reply, while mute is set.
type muteListener struct {
	net.Listener
	mute *atomic.Bool
}

type muteConn struct {
	net.Conn
	mute *atomic.Bool
}

func (l muteListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return muteConn{Conn: conn, mute: l.mute}, err
}

func (c muteConn) Write(p []byte) (int, error) {
	if c.mute.Load() {
		return 0, errors.Join(net.ErrClosed, c.Close())
	}
	return c.Conn.Write(p)
}

func newMutableRig(t *testing.T, partitions int32) (*rig, *atomic.Bool) {
	t.Parallel()
	mute := &atomic.Bool{}
	broker, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.GroupMinSessionTimeout(time.Second),
		kfake.ListenFn(func(network, address string) (net.Listener, error) {
			listener, err := net.Listen(network, address)
			return muteListener{Listener: listener, mute: mute}, err
		}))
	must(t, err)
	t.Cleanup(broker.Close)
	r := rigOn(t, broker.ListenAddrs(), t.TempDir(), partitions)
	r.broker = broker
	return r, mute
}

// The broker commits, and the consumer learns of it only from the offset, when it starts again.
func TestCommitsReplyIsLost(t *testing.T) {
	r, mute := newMutableRig(t, 1)
	hosts := make(fleet, 2)
	values := hosts.records(at(h0, 0), at(h0, 122))
	r.send(values[:800]...)
	daemon := r.start("--roles", "consumer")
	testenv.Eventually(r, "the first records are committed", func() bool { return daemon.metric("hourgate_records_total") == 800 })
	r.broker.ControlKey(kmsg.EndTxn.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		r.broker.DropControl()
		mute.Store(true)
		return nil, nil, false
	})
	r.send(values[800:]...)
	testenv.Eventually(r, "the commit seems to fail", func() bool { return strings.Contains(daemon.log(), "transaction "+r.names.Group("consumer")) })
	mute.Store(false)
	committed, err := r.admin.FetchOffsets(t.Context(), r.names.Group("consumer"))
	must(t, err)
	equal(t, "committed all the same", committed[r.topic][0].At > 800, true)
	r.start("--roles", "gate")
	r.wholeHours(2, hosts, values)
}

func TestBrokerOutageShowsAndIsRiddenOut(t *testing.T) {
	r, mute := newMutableRig(t, 2)
	hosts := make(fleet, 2)
	values := hosts.records(at(h0, 0), at(h0, 122))
	r.send(values[:800]...)
	daemon := r.start()
	r.events(2)
	stalled := regexp.MustCompile(`(?m)^hourgate_stalled_tasks\{.*\} [1-9]`)
	alarms := func() [3]bool {
		code, _ := daemon.get("/readyz")
		_, metrics := daemon.get("/metrics")
		status, _ := r.cli("status", "text")
		return [3]bool{code != http.StatusOK, stalled.MatchString(metrics), strings.Contains(status, "problem: ")}
	}
	equal(t, "alarms before the outage", alarms(), [3]bool{})

	mute.Store(true)
	testenv.Eventually(r, "/readyz, the metrics and status show it", func() bool { return alarms() == [3]bool{true, true, true} })
	mute.Store(false)
	r.send(values[800:]...)
	r.wholeHours(2, hosts, values)
	testenv.Eventually(r, "the alarms end", func() bool { return alarms() == [3]bool{} })
}

func TestRollingRestartReadsNothingAgain(t *testing.T) {
	r := newRig(t, 4)
	topic := r.broker.TopicInfo(r.topic).TopicID
	furthest := map[int32]int64{} // Only the broker's goroutine touches it.
	var fetches, again atomic.Int64
	r.broker.ControlKey(kmsg.Fetch.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		for _, t := range request.(*kmsg.FetchRequest).Topics {
			for _, p := range t.Partitions {
				if t.TopicID == topic {
					fetches.Add(1)
					again.Add(max(0, furthest[p.Partition]-p.FetchOffset))
					furthest[p.Partition] = max(furthest[p.Partition], p.FetchOffset)
				}
			}
		}
		return nil, nil, false
	})
	hosts := make(fleet, 3)
	values := hosts.records(at(h0, 0), at(h0, 62))
	r.readiness = patient
	instances := []*instance{r.start(), r.start()}
	r.shared(2)
	for i, old := range instances {
		r.send(values[i*400 : (i+1)*400]...)
		r.hasRead()
		old.stop()
		r.start()
		r.shared(2)
	}
	r.send(values[800:]...)
	r.wholeHours(1, hosts, values)
	equal(t, "fetches were seen", fetches.Load() > 0, true)
	equal(t, "offsets read again", again.Load(), 0)
}
