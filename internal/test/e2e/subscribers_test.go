package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/test/testenv"
)

func TestSubscribersCatchUp(t *testing.T) { subscribersCatchUp(newRig(t, 2)) }

// Each subscriber sees one hour, is down while six more close and the daemon restarts, and comes back.
func subscribersCatchUp(r *rig) {
	const secret = "whsec_c2l4IGhvdXJzIGluIG9yZGVyLCBzaWduZWQh"
	receiver, secretFile := r.newSignedReceiver(secret), filepath.Join(r.TempDir(), "secret")
	r.extra = fmt.Sprintf("webhooks: [{name: hook, url: '%s/?token=hidden', types: [partition-good], secret_file: %q}]", receiver.url, secretFile)
	r.says(2, "webhook hook: secret_file", "config", "check")
	must(r, os.WriteFile(secretFile, []byte(secret+"\r\n"), 0o600))
	r.says(0, "is valid", "config", "check")

	first := r.start()
	hosts := make(fleet, 2)
	r.send(hosts.records(at(h0, 0), at(h0+1, 20))...)
	const before = "0/1/partition-good"
	equal(r, "Kafka, before", announced(r.goodFromGroup(1)), before)
	streamed, lastID := first.goodFromStream("", 1)
	equal(r, "SSE, before", announced(streamed), before)
	equal(r, "webhook, before", announced(receiver.take(r, 1)), before)

	receiver.down.Store(true)
	r.send(hosts.records(at(h0+1, 20), at(h0+7, 20))...)
	r.events(14)
	failing := func(i *instance) {
		testenv.Eventually(r, "the webhook fails", func() bool { return strings.Contains(i.log(), "webhook failed") })
		equal(r, "an event waits", i.metric("hourgate_webhook_oldest_undelivered_timestamp_seconds") > 0, true)
		equal(r, "the webhook's owner", i.metric("hourgate_webhook_owner"), 1)
		testenv.Eventually(r, "the daemon is ready", func() bool {
			status, _ := i.get("/readyz")
			return status == http.StatusOK
		})
	}
	failing(first)
	first.stop()
	second := r.start()
	failing(second)
	receiver.down.Store(false)

	const missed = "1/1/partition-good 2/1/partition-good 3/1/partition-good 4/1/partition-good 5/1/partition-good 6/1/partition-good"
	equal(r, "Kafka", announced(r.goodFromGroup(6)), missed)
	streamed, _ = second.goodFromStream(lastID, 6)
	equal(r, "SSE", announced(streamed), missed)
	equal(r, "webhook", announced(receiver.take(r, 6)), missed)
	var printed []event.Event
	out, _ := r.cli("events", "--json", "--type", "partition-good")
	for line := range strings.Lines(out) {
		printed = append(printed, r.decodeEvent([]byte(line)))
	}
	equal(r, "events", announced(printed), before+" "+missed)

	testenv.Eventually(r, "no event waits", func() bool {
		return second.metric("hourgate_webhook_oldest_undelivered_timestamp_seconds") == -1
	})
	_, metrics := second.get("/metrics")
	told := first.log() + second.log() + metrics
	equal(r, "a secret is told", strings.Contains(told, "hidden") || strings.Contains(told, secret[6:]), false)
	equal(r, "a webhook's task failed", strings.Contains(told, `task="webhook`), false)
}

func (r *rig) decodeEvent(value []byte) (e event.Event) {
	must(r, json.Unmarshal(value, &e))
	return e
}

// goodFromGroup joins a consumer group, reads some good hours, commits and leaves.
func (r *rig) goodFromGroup(count int) (events []event.Event) {
	ctx, cancel := context.WithTimeout(r.Context(), 2*time.Minute)
	defer cancel()
	client := r.newClient(kgo.ConsumerGroup(r.name+"-subscriber"), kgo.ConsumeTopics(r.names.EventsTopic()),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.DisableAutoCommit())
	for len(events) < count {
		fetches := client.PollFetches(ctx)
		must(r, fetches.Err())
		for _, record := range fetches.Records() {
			if e := r.decodeEvent(record.Value); e.Type == event.PartitionGood {
				events = append(events, e)
			}
		}
	}
	must(r, client.CommitUncommittedOffsets(ctx))
	must(r, client.LeaveGroupContext(ctx))
	return events
}

// goodFromStream reads some good hours as an EventSource would, and returns its last id.
func (i *instance) goodFromStream(lastID string, count int) ([]event.Event, string) {
	request, err := http.NewRequest(http.MethodGet, "http://"+i.address+"/api/v1/events?from=start&type=partition-good", nil)
	must(i.rig, err)
	request.Header.Set("Last-Event-ID", lastID)
	response, err := (&http.Client{Timeout: 2 * time.Minute}).Do(request)
	must(i.rig, err)
	defer response.Body.Close()
	equal(i.rig, "content type", response.Header.Get("Content-Type"), "text/event-stream")
	var events []event.Event
	for lines := bufio.NewScanner(response.Body); len(events) < count && lines.Scan(); {
		switch field, value, _ := strings.Cut(lines.Text(), ": "); field {
		case "id":
			lastID = value
		case "data":
			events = append(events, i.rig.decodeEvent([]byte(value)))
		}
	}
	return events, lastID
}

// signedReceiver accepts events with a valid signature, and hangs up while it is down.
type signedReceiver struct {
	url    string
	down   atomic.Bool
	bodies chan []byte
}

func (r *rig) newSignedReceiver(secret string) *signedReceiver {
	verifier, err := standardwebhooks.NewWebhook(secret)
	must(r, err)
	receiver := &signedReceiver{bodies: make(chan []byte, 100)}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		if receiver.down.Load() {
			panic(http.ErrAbortHandler)
		}
		body, _ := io.ReadAll(request.Body)
		equal(r, "verification", verifier.Verify(body, request.Header), nil)
		equal(r, "content type", request.Header.Get("Content-Type"), "application/cloudevents+json")
		receiver.bodies <- body
	}))
	r.Cleanup(server.Close)
	receiver.url = server.URL
	return receiver
}

func (s *signedReceiver) take(r *rig, count int) (events []event.Event) {
	testenv.Eventually(r, "the webhook delivers", func() bool { return len(s.bodies) >= count })
	for len(s.bodies) > 0 {
		events = append(events, r.decodeEvent(<-s.bodies))
	}
	return events
}
