package daemon

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl/plain"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/kafka"
	"github.com/hourgate/hourgate/internal/role"
	"github.com/hourgate/hourgate/internal/storage/catalog"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

var theHour = hour.Of(time.Date(2024, 3, 1, 14, 0, 0, 0, time.UTC))

// world is a broker and a storage root, in which instances run one hour through its revisions.
type world struct {
	*testing.T
	catalog.Catalog
	broker *kfake.Cluster
	client *kgo.Client
	kafka  *kafka.Cluster
	config *config.Config
	fates  fates
	// watch, if set, is called with each check of the invariants.
	watch func()

	mutex    sync.Mutex
	revision int // The one that the records sent so far call for.
	sent     int
	reader   *kafka.Reader
	events   []event.Event
}

func newWorld(t *testing.T, changes ...func(*config.Config)) *world {
	w := &world{T: t, config: config.Default()}
	var err error
	listen := func(network, address string) (net.Listener, error) {
		listener, err := net.Listen(network, address)
		return fatedListener{Listener: listener, fates: &w.fates}, err
	}
	w.broker, err = kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "logs"), kfake.ListenFn(listen),
		kfake.EnableSASL(), kfake.Superuser(config.Plain, usualUser, password), kfake.Superuser(config.Plain, pausedUser, password))
	w.must(err)
	t.Cleanup(w.broker.Close)
	// A goroutine cannot be killed. Refusing it for good comes to the same, and ends it soon.
	w.broker.Fault(kfake.Fault{Keys: transactional, Err: kerr.TransactionalIDAuthorizationFailed, Count: -1, When: func(kmsg.Request) bool {
		f := w.fates.latest.Load()
		return f != nil && f.dead.Load()
	}})
	w.client, err = kgo.NewClient(kgo.SeedBrokers(w.broker.ListenAddrs()...), kgo.DefaultProduceTopic("logs"), kgo.ProducerLinger(0),
		kgo.SASL(plain.Auth{User: usualUser, Pass: password}.AsMechanism()))
	w.must(err)
	t.Cleanup(w.client.Close)

	w.config.Kafka.SASL = &config.SASL{Mechanism: config.Plain, Username: usualUser, PasswordFile: filepath.Join(t.TempDir(), "password")}
	w.must(os.WriteFile(w.config.Kafka.SASL.PasswordFile, []byte(password), 0o600))
	source := config.DefaultSource("text", "logs")
	source.Readiness.ReviseAfter, source.Readiness.MaxWait = 0, 0
	w.config.Kafka.Brokers, w.config.Storage.Root, w.config.Sources = w.broker.ListenAddrs(), t.TempDir(), []config.Source{source}
	for _, change := range changes {
		change(w.config)
	}
	d := w.open()
	w.kafka, w.Catalog = d.Kafka, catalog.Catalog{Store: d.Store, Names: d.Envs[0].Names}
	w.reader, err = d.Kafka.Read(t.Context(), wire.Partition{Topic: w.Names.EventsTopic()})
	w.must(err)
	return w
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) open() *Daemon { return w.openAs(usualUser) }

func (w *world) openAs(user string) *Daemon {
	cfg := *w.config
	cfg.Kafka.SASL = new(*cfg.Kafka.SASL)
	cfg.Kafka.SASL.Username = user
	d, err := Open(w.Context(), &cfg, slog.New(slog.DiscardHandler))
	w.must(err)
	w.Cleanup(d.Close)
	return d
}

// deliver sends the records of the next revision: a good hour, late ones with enough malformed
// messages to turn it bad, enough more to make it good again, and a few more.
func (w *world) deliver() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	bounds := []int{0, 20, 30, 300, 320}
	var records []*kgo.Record
	for n := bounds[w.revision]; n < bounds[w.revision+1]; n++ {
		records = append(records, kgo.StringRecord(fmt.Sprintf(`{"hostname":"cp1","sequence":%d,"dt":%d}`, n, theHour.Start()+int64(n))))
	}
	if w.revision++; w.revision == 2 {
		records = append(records, kgo.StringRecord("not JSON"), kgo.StringRecord("nor this"))
	}
	w.sent += len(records)
	w.must(w.client.ProduceSync(w.Context(), records...).FirstErr())
}

// start runs an instance under a fate.
func (w *world) start(f *fate) {
	user, current := usualUser, &w.fates.latest
	if f.mishap == pause {
		user, current = pausedUser, &w.fates.paused
	}
	d := w.openAs(user)
	d.Envs[0].Store = fatedStore{Store: d.Store, fate: f, check: w.checkInvariants}
	current.Store(f)
	go func() {
		f.err = d.Replay(w.Context(), func(string) {})
		current.CompareAndSwap(f, nil)
		close(f.ended)
	}()
}

// finish runs an instance to its end, and returns its steps.
func (w *world) finish() []string {
	w.Helper()
	f := newFate(none, 0)
	w.start(f)
	<-f.ended
	w.must(f.err)
	w.checkInvariants()
	return f.steps
}

// checkInvariants holds storage against the events that a subscriber can see at this instant.
func (w *world) checkInvariants() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	m, err := w.Latest(theHour)
	entries, listErr := store.ListOrNone(w.Store, w.Names.Raw(theHour))
	if eventsErr := w.readEvents(); err != nil || listErr != nil || eventsErr != nil {
		w.Errorf("check the invariants: %v, %v, %v", err, listErr, eventsErr)
		return
	}
	stands, segments := map[string]bool{}, 0
	for _, e := range entries {
		if stands[e.Name()] = true; e.Name()[0] != '_' {
			segments++
		}
	}
	whole := m != nil && !slices.ContainsFunc(m.Files, func(f wire.File) bool { return !stands[path.Base(f.Name)] })
	if stands["_GOOD"] && (!whole || m.Verdict() != event.Good || segments != len(m.Files)) {
		w.Errorf("_GOOD stands beside %v, with the manifest %+v", stands, m)
	}
	for _, e := range w.events {
		flag := map[event.Type]string{event.PartitionReady: "_PARTITIONED", event.PartitionGood: "_GOOD", event.PartitionBad: "_CHECKED"}[e.Type]
		if !whole || m.Revision < e.Data.Revision || e.Data.Revision == w.revision && !stands[flag] {
			w.Errorf("event %s can be seen, but the folder has %v", e.ID, stands)
		}
	}
	if w.watch != nil {
		w.watch()
	}
}

func (w *world) readEvents() error {
	for w.reader.Next < w.broker.PartitionInfo(w.Names.EventsTopic(), 0).LastStableOffset {
		err := w.reader.Fetch(w.Context(), time.Second, func(records []*kgo.Record) error {
			for _, record := range records {
				var e event.Event
				if err := json.Unmarshal(record.Value, &e); err != nil {
					return err
				}
				w.events = append(w.events, e)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// published lists every file, flag, table and manifest with its content, the events, and the group's offset.
func (w *world) published() (all []string) {
	root := w.config.Storage.Root
	for _, dir := range []string{"raw", "quarantine", "stats", w.Names.Manifests(), path.Dir(w.Names.Gaps(theHour))} {
		w.must(filepath.WalkDir(filepath.Join(root, dir), func(name string, e fs.DirEntry, _ error) error {
			if e == nil || e.IsDir() {
				return nil
			}
			data, err := os.ReadFile(name)
			all = append(all, fmt.Sprintf("%s %q", name, data))
			return err
		}))
	}
	w.checkInvariants()
	for _, e := range w.events {
		all = append(all, string(wire.Marshal(e)))
	}
	offsets, err := kadm.NewClient(w.client).FetchOffsets(w.Context(), w.Names.Group(role.Consumer))
	w.must(err)
	return append(all, fmt.Sprint("committed to ", offsets["logs"][0].At))
}

var particular = regexp.MustCompile(`\.\w{10}\.json\.gz|\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z`)

// outcome is what is published, less the root, nonces and times, in which any two runs differ.
func (w *world) outcome() []string {
	all := w.published()
	for i, text := range all {
		all[i] = particular.ReplaceAllString(strings.ReplaceAll(text, w.config.Storage.Root, ""), "*")
	}
	return all
}

func (w *world) expect(what string, got, want []string) {
	w.Helper()
	for i := range max(len(got), len(want)) {
		if i >= len(got) || i >= len(want) || got[i] != want[i] {
			w.Fatalf("%s differs:\n got %.1500s\nwant %.1500s", what, strings.Join(got[i:], "\n"), strings.Join(want[i:], "\n"))
		}
	}
}
