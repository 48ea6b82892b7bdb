package api

import (
	"bufio"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/kafka"
	"github.com/hourgate/hourgate/internal/test/testenv"
)

type streamRig struct {
	*testing.T
	streams *eventStreams
	url     string
}

func newStreamRig(t *testing.T, adjust func(*eventStreams)) *streamRig {
	t.Parallel()
	r := &streamRig{T: t}
	broker, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "hourgate.events"))
	r.check(err)
	t.Cleanup(broker.Close)
	cluster, err := kafka.Connect(t.Context(), config.Kafka{Brokers: broker.ListenAddrs()})
	r.check(err)
	t.Cleanup(cluster.Close)
	cfg := config.Default()
	cfg.Sources = []config.Source{config.DefaultSource("text"), config.DefaultSource("upload")}
	r.streams = newEventStreams(Instance{Kafka: cluster, Config: cfg})
	adjust(r.streams)
	server := httptest.NewServer(r.streams)
	t.Cleanup(server.Close)
	r.url = server.URL
	return r
}

func (r *streamRig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// announce writes an event over two lines, and returns the field that should carry it.
func (r *streamRig) announce(id, source, kind string) string {
	value := fmt.Sprintf("{\"id\":%q,\n\"type\":\"hourgate.%s\",\"data\":{\"source\":%q}}", id, kind, source)
	r.check(r.streams.Kafka.Send(r.Context(), &kgo.Record{Topic: "hourgate.events", Value: []byte(value)}))
	return "data: " + strings.ReplaceAll(value, "\n", "")
}

type streamClient struct {
	*bufio.Reader
	io.Closer
	rig    *streamRig
	status int
	header http.Header
}

func (r *streamRig) open(query, lastID string) *streamClient {
	request, err := http.NewRequestWithContext(r.Context(), http.MethodGet, r.url+"?"+query, nil)
	r.check(err)
	request.Header.Set("Last-Event-ID", lastID)
	response, err := (&http.Client{Timeout: 3 * time.Minute}).Do(request)
	r.check(err)
	r.Cleanup(func() { _ = response.Body.Close() })
	return &streamClient{bufio.NewReader(response.Body), response.Body, r, response.StatusCode, response.Header}
}

// next expects a message with these fields after its id, and returns the id.
func (c *streamClient) next(want string) string {
	c.rig.Helper()
	var message string
	for !strings.HasSuffix(message, "\n\n") {
		line, err := c.ReadString('\n')
		c.rig.check(err)
		message += line
	}
	id, fields, _ := strings.Cut(strings.TrimSpace(message), "\n")
	if fields != want {
		c.rig.Fatalf("got %q, want %q", fields, want)
	}
	return strings.TrimPrefix(id, "id: ")
}

const streamOpening = "retry: 2000"

func TestStreamFiltersAndResumes(t *testing.T) {
	r := newStreamRig(t, func(s *eventStreams) { s.heartbeat = time.Hour })
	const filter = "source=text&type=partition-good,hourgate.partition-bad"
	first := r.announce("1", "text", "partition-good")
	live := r.open(filter, "")
	beforeAny := live.next(streamOpening)
	r.announce("other-source", "upload", "partition-good")
	r.announce("other-type", "text", "partition-ready")
	r.announce("not an id", "text", "partition-good")
	second, third := r.announce("2", "text", "partition-bad"), r.announce("3", "text", "partition-good")
	afterSecond := live.next(second)

	topicID, _, _ := strings.Cut(afterSecond, ":")
	const gap = streamOpening + "\nevent: gap\ndata: "
	for lastID, want := range map[string][]string{
		"": {streamOpening, first, second, third}, beforeAny: {streamOpening, second, third}, afterSecond: {streamOpening, third},
		strings.Repeat("A", 22) + ":5": {gap + "the topic was deleted and made again", first},
		topicID + ":99":                {gap + "offset 99 is past the topic's end, 6", first},
	} {
		resumed := r.open(filter+"&from=start", lastID)
		for _, fields := range want {
			resumed.next(fields)
		}
	}
}

func TestStreamHeartbeatPassesUnwantedEvents(t *testing.T) {
	r := newStreamRig(t, func(s *eventStreams) { s.heartbeat = 0 })
	r.announce("1", "upload", "partition-good")
	c := r.open("from=start&source=text", "")
	c.next(streamOpening)
	if id := c.next(": heartbeat"); !strings.HasSuffix(id, ":1") {
		t.Errorf("the heartbeat's id is %s, want offset 1", id)
	}
}

func TestStreamRefusesBadParameters(t *testing.T) {
	r := newStreamRig(t, func(*eventStreams) {})
	for _, c := range [][3]string{
		{"type=good", "", `unknown event type "good"`}, {"source=txt", "", `unknown source "txt"`}, {"from=5", "", "from must be start"},
		{"types=partition-good", "", `unknown parameter "types"`}, {"type=%zz", "", "malformed"},
		{"", "text/2026-03-01T14/1/partition-good", "Last-Event-ID"},
	} {
		refused := r.open(c[0], c[1])
		if cause, _ := refused.ReadString('\n'); refused.status != http.StatusBadRequest || !strings.Contains(cause, c[2]) {
			t.Errorf("%q: got %d %s", c, refused.status, cause)
		}
	}
}

func TestStreamsAreCappedAndAStuckClientIsDropped(t *testing.T) {
	r := newStreamRig(t, func(s *eventStreams) { s.slots, s.writeTimeout = make(chan struct{}, 1), time.Second })
	r.open("", "").next(streamOpening)
	if refused := r.open("", ""); refused.status != http.StatusServiceUnavailable || refused.header.Get("Retry-After") == "" {
		t.Errorf("a stream too many got %d %v", refused.status, refused.header)
	}
	for range 64 { // More than the sockets' buffers hold.
		r.announce("1", strings.Repeat(rand.Text(), 10_000), "partition-good")
	}
	testenv.Eventually(t, "the client that does not read is dropped", func() bool { return len(r.streams.slots) == 0 })
	r.open("", "").next(streamOpening)
}
