//go:build real

package e2e

import (
	"os"
	"path"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

// With no gate running, the test writes what one would, for the states that the demo never reaches.
func TestRealStatusPageStates(t *testing.T) {
	r := newRig(t, 1)
	r.extra = "loaders: [{name: refine, type: refine}]"
	r.readiness = "{max_wait: 3h}"
	daemon, b, now := r.start("--roles", "consumer"), newBrowser(t), hour.Of(time.Now())
	put := func(name string, value any) {
		must(t, r.store.MkdirAll(path.Dir(name)))
		must(t, store.WriteFile(r.store, "partial", wire.Marshal(value)))
		must(t, store.Move(r.store, "partial", name))
	}
	ready := func(h hour.Hour, verdict event.Verdict, ruling *wire.Cause, checks ...event.Check) {
		put(r.names.Manifest(h, 1), wire.Manifest{Hour: h, Revision: 1, Basis: event.Complete, Stats: event.Stats{Verdict: verdict}, Ruling: ruling, Checks: checks})
	}
	b.do(chromedp.Navigate("http://" + daemon.address))
	b.await(`text('h1') === '1 stale source'`)

	ready(now-13, event.Bad, &wire.Cause{Kind: wire.Reject})
	ready(now-12, event.Good, nil, event.Check{Name: "loss", Status: event.Warn})
	ready(now-11, event.Good, nil)
	ready(now-10, event.Pending, nil)
	receipt := wire.Receipt{Loader: "refine", State: wire.LoadFailed, Attempts: []wire.Attempt{{State: wire.LoadFailed, Error: "disk full"}}}
	put(r.names.Receipt("refine", now-11), receipt)
	status := wire.Status{UpdatedAt: time.Now().Add(time.Hour), Open: []wire.OpenHour{{Hour: now - 9, WaitsFor: []string{"host cp1 is late"}}}}
	put(r.names.Status(), status)
	b.await(`text('h1') === '1 overdue source, 1 failed load' && one('.cell.overdue[title*="` + (now - 9).String() + `"]')`)
	b.is(`[...document.querySelectorAll('a.cell')].slice(0, 6).map((c) => c.textContent).join('')`, "✕!L?»»")
	b.do(chromedp.Click(chromedp.CSS(`#now a`)))
	b.await(`text('#waits').includes('host cp1 is late')`)
	b.photograph("states")
	b.do(chromedp.Click(chromedp.CSS(`.cell.failed`)))
	b.await(`text('#loader-runs').includes('disk full')`)

	ready(now-1, event.Good, nil)
	receipt.State = wire.LoadSucceeded
	put(r.names.Receipt("refine", now-11), receipt)
	b.await(`text('h1') === 'All is well'`)

	receipt.Attempts = []wire.Attempt{{State: wire.LoadSucceeded, Counts: map[string]int64{"rows": 1200}, Warnings: []string{"column a is <b>NULL"}}}
	put(r.names.Receipt("refine", now-1), receipt)
	b.await(`text('h1') === '1 warning' && text('#now').includes('is good, but loader refine has 1 warning')`)
	b.do(chromedp.Click(chromedp.CSS(`#now a`)))
	b.await(`text('#hour-title').endsWith('with warnings') && /column a is <b>NULL\s+rows: 1,200/.test(text('#loader-runs'))`)
	equal(t, "the console", b.logged(), "[]")

	must(t, os.WriteFile(r.store.URL(r.names.Status()), []byte("damaged"), 0o600))
	b.await(`text('h1').startsWith('1 unreadable source')`)
}
