package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"
)

const (
	maxRequests = 256
	// maxReads is how many different answers are gathered from storage at once.
	maxReads = 16
	// readTimeout leaves time to say so before the server's write timeout.
	readTimeout = 20 * time.Second
	// An answer is given again for so long, so any number of open pages cost storage what one does.
	freshFor      = 4 * time.Second
	maxKept       = 128
	maxKeptLength = 512 << 10
)

// refusal is an error with a status other than 500.
type refusal struct {
	error
	status int
}

func refuse(status int, format string, args ...any) error {
	return refusal{fmt.Errorf(format, args...), status}
}

type answer struct {
	status int
	body   []byte
	at     time.Time
}

func newAnswer(value any, err error) answer {
	a := answer{status: http.StatusOK, at: time.Now()}
	if err == nil {
		a.body, err = json.Marshal(value)
	}
	if err != nil {
		a.status = http.StatusInternalServerError
		if r, ok := errors.AsType[refusal](err); ok {
			a.status = r.status
		}
		a.body, _ = json.Marshal(map[string]string{"error": err.Error()})
	}
	a.body = append(a.body, '\n')
	return a
}

func (a answer) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	if a.status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "5")
	}
	w.WriteHeader(a.status)
	_, _ = w.Write(a.body)
}

// answers stands between requests and storage: equal requests share one reading.
type answers struct {
	requests, reads *semaphore.Weighted
	flights         singleflight.Group
	kept            *lru.Cache[string, answer]
}

func newAnswers() *answers {
	kept, _ := lru.New[string, answer](maxKept) // It fails only for a size below 1.
	return &answers{requests: semaphore.NewWeighted(maxRequests), reads: semaphore.NewWeighted(maxReads), kept: kept}
}

// limit refuses a request if too many are under way.
func (a *answers) limit(serve http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !a.requests.TryAcquire(1) {
			newAnswer(nil, refuse(http.StatusServiceUnavailable, "%d requests are under way, which is the limit", maxRequests)).write(w)
			return
		}
		defer a.requests.Release(1)
		serve(w, r)
	}
}

func (a *answers) handle(read func(*http.Request) (any, error)) http.HandlerFunc {
	return a.limit(func(w http.ResponseWriter, r *http.Request) {
		select {
		case result := <-a.flights.DoChan(r.URL.RequestURI(), func() (any, error) { return a.gather(r, read), nil }):
			shared, _ := result.Val.(answer)
			shared.write(w)
		case <-time.After(readTimeout):
			newAnswer(nil, refuse(http.StatusGatewayTimeout, "storage did not answer within %s", readTimeout)).write(w)
		case <-r.Context().Done():
		}
	})
}

func (a *answers) gather(r *http.Request, read func(*http.Request) (any, error)) (fresh answer) {
	key := r.URL.RequestURI()
	if kept, ok := a.kept.Get(key); ok && time.Since(kept.at) < freshFor {
		return kept
	}
	if !a.reads.TryAcquire(1) {
		return newAnswer(nil, refuse(http.StatusServiceUnavailable, "%d readings of storage are under way, which is the limit", maxReads))
	}
	defer a.reads.Release(1)
	defer func() { // This is not the server's goroutine, so a panic would end the daemon.
		if cause := recover(); cause != nil {
			fresh = newAnswer(nil, fmt.Errorf("read storage: %v", cause))
		}
	}()
	if fresh = newAnswer(read(r)); len(fresh.body) <= maxKeptLength {
		a.kept.Add(key, fresh)
	}
	return fresh
}
