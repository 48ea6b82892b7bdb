package daemon

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/test/s3test"
)

// takeOver is a story in which an instance publishes and loads a revision, and a successor contradicts it.
type takeOver struct {
	name string
	// before is how many deliveries are published when the instance starts on the next.
	before     int
	contradict func(*bucketWorld)
}

var (
	goodThenRejected = takeOver{"good, then rejected", 0, (*bucketWorld).reject}
	badThenGood      = takeOver{"bad, then good", 1, (*bucketWorld).deliver}
	goodThenRevised  = takeOver{"good again, then revised", 2, (*bucketWorld).deliver}
)

// holding says which requests are held in turn, and where.
type holding struct {
	storage  func(testing.TB) config.Storage
	holds    func(*http.Request) bool
	everyone s3test.Meddler
}

// hold keeps back an instance's nth request until a successor has contradicted it. It returns "" for the
// request if the instance made fewer.
func (h holding) hold(t *testing.T, story takeOver, n int64) (request string, wrongs []string) {
	w := newBucketWorld(t, h.storage(t), h.everyone)
	for range story.before {
		w.deliver()
		w.catchUp()
	}
	w.deliver()
	var count atomic.Int64
	var mutex sync.Mutex
	var held atomic.Value
	caught, released, answered, ended := make(chan string), make(chan struct{}), make(chan struct{}), make(chan error, 1)
	release := sync.OnceFunc(func() { close(released) })
	defer release()
	run := w.instance(func(rw http.ResponseWriter, r *http.Request, pass http.Handler) {
		if line := r.Method + " " + r.RequestURI; h.holds(r) && count.Add(1) == n {
			defer close(answered)
			held.Store(line)
			caught <- s3test.Kind(r) + " " + path.Base(r.URL.Path)
			<-released
		} else if held.Load() == line { // If the successor is slow, the instance tires of waiting and asks again.
			<-released
		}
		select {
		case <-released:
			if s3test.Changes(r) { // Look before the instance hears the answer and goes on.
				mutex.Lock()
				defer mutex.Unlock()
				answer := httptest.NewRecorder()
				pass.ServeHTTP(answer, r)
				wrongs = append(wrongs, w.wrongs(false)...)
				for name, values := range answer.Header() {
					rw.Header()[name] = values
				}
				rw.WriteHeader(answer.Code)
				_, _ = answer.Body.WriteTo(rw)
				return
			}
		default:
		}
		pass.ServeHTTP(rw, r)
	})
	go func() { ended <- run() }()
	select {
	case request = <-caught:
	case err := <-ended:
		w.must(err)
		return "", nil
	}
	w.catchUp()
	story.contradict(w)
	w.catchUp()
	settled, successors := w.settled(), w.wrongs(true)
	release()
	<-answered
	<-ended // With an error or without: it may have had nothing left to do.

	mutex.Lock()
	defer mutex.Unlock()
	for _, now := range w.settled() {
		if !slices.Contains(settled, now) {
			wrongs = append(wrongs, fmt.Sprintf("the deposed instance made %.200s", now))
		}
	}
	w.catchUp() // A new owner raises the flags that a late delete took.
	return request, slices.Concat(successors, wrongs, w.wrongs(true), w.wrongEvents())
}

// eachRequest runs a story once for each request, until one of them returns false.
func (h holding) eachRequest(t *testing.T, story takeOver, outcome func(t *testing.T, request string, wrongs []string) bool) (held int64) {
	var group errgroup.Group
	var done atomic.Bool
	group.SetLimit(8)
	for n := int64(1); !done.Load() && n < 1000; n++ { // The limit is for a -run that picks some.
		group.Go(func() error {
			t.Run(fmt.Sprintf("%s/%d", story.name, n), func(t *testing.T) {
				defer func() { done.CompareAndSwap(false, t.Failed()) }()
				request, wrongs := h.hold(t, story, n)
				if request != "" {
					atomic.AddInt64(&held, 1)
				}
				if request == "" || !outcome(t, request, wrongs) {
					done.Store(true)
				}
			})
			return nil
		})
	}
	_ = group.Wait()
	return held
}

func (h holding) doesNoHarm(t *testing.T, stories ...takeOver) {
	for _, story := range stories {
		held := h.eachRequest(t, story, func(t *testing.T, request string, wrongs []string) bool {
			for _, wrong := range wrongs {
				t.Errorf("after holding %s: %s", request, wrong)
			}
			return true
		})
		if t.Logf("%s: %d requests held", story.name, held); held < 20 {
			t.Error("that is too few for a publish and a load")
		}
	}
}

// TestRealHeldRequestsDoNoHarm holds reads too, and has a third story.
func TestHeldChangesDoNoHarm(t *testing.T) {
	holding{s3test.Fake, s3test.Changes, leaveAlone}.doesNoHarm(t, goodThenRejected, badThenGood)
}

func TestHeldChangesDoHarmOnceAProtectionIsTakenOut(t *testing.T) {
	for protection, h := range map[string]holding{
		"aborting a flag's upload": {
			s3test.Fake,
			func(r *http.Request) bool { return r.Method == http.MethodPost && r.URL.Query().Has("uploadId") },
			func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
				if r.Method != http.MethodDelete || !r.URL.Query().Has("uploadId") {
					pass.ServeHTTP(w, r)
				}
			},
		},
		"If-Match": {
			s3test.Fake,
			func(r *http.Request) bool { return r.Method == http.MethodPut && path.Base(r.URL.Path) == "checkpoint" },
			func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
				r.Header.Del("If-Match")
				pass.ServeHTTP(w, r)
			},
		},
	} {
		var harmed atomic.Bool
		h.eachRequest(t, goodThenRejected, func(t *testing.T, request string, wrongs []string) bool {
			if len(wrongs) > 0 {
				t.Logf("without %s, after holding %s: %s", protection, request, wrongs[0])
				harmed.Store(true)
			}
			return true
		})
		if !harmed.Load() {
			t.Errorf("without %s, the test finds nothing wrong", protection)
		}
	}
}
