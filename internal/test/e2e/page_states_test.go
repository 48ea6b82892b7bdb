//go:build real

package e2e

import (
	"fmt"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/test/published"
	"github.com/hourgate/hourgate/internal/wire"
)

// With no gate running, the tests here write what one would, for the states that the demo never reaches.
func (r *rig) published() published.Source {
	return published.Source{T: r.T, Store: r.store, Names: r.names}
}

func headlineIs(text string) string {
	return fmt.Sprintf(`text('h1') === %q && !one('[aria-busy=true]')`, text)
}

func TestRealStatusPageStates(t *testing.T) {
	r := newRig(t, 1)
	r.readiness = "{max_wait: 3h}"
	s, now := r.published(), hour.Of(time.Now())
	daemon, b := r.start("--roles", "consumer"), newBrowser(t)
	s.Gate()
	s.Hour(now-1, event.Good)
	old := now - 6*24 - 7
	s.Hour(old, event.Bad)
	s.Hour(now-20*24, event.Good, published.Ruled(wire.Accept))
	b.do(chromedp.Navigate("http://" + daemon.address))
	b.await(headlineIs("1 bad hour"))
	b.click(`#now .toggle`)
	b.everyLook("old-bad-hour", `one('.is-critical') && text('#now').includes('hourgate accept text `+old.String()+` --reason')`)

	// Any week is a date away.
	b.value(`(one('input').value = '` + (now - 20*24).Day().String() + `', one('input').dispatchEvent(new Event('change', {bubbles: true})))`)
	b.await(`one('.cell.accepted')`)
	b.click(`#later-text`)
	b.await(`!one('.cell.accepted') && one('input').value === '` + (now - 7*24).Day().String() + `'`)

	s.Hour(old, event.Bad, published.Ruled(wire.Reject))
	b.do(chromedp.Navigate("http://" + daemon.address + "/#text/" + old.String()))
	b.everyLook("all-is-well", headlineIs("All is well")+` && one('.is-good') && one('.cell.rejected') && text('.ruling') === 'Rejected by ana: a known outage'`)

	for h := now - 4; h < now; h++ {
		s.Hour(h, event.Pending)
	}
	b.value(`location.hash = ''`)
	b.everyLook("checks-hang", headlineIs("4 hours without a verdict")+` && one('.is-critical')`)

	// With Kafka down, the hours that need somebody stay in sight.
	r.broker.Close()
	b.everyLook("kafka-down", `text('h1').startsWith('Kafka cannot be reached, 4 hours without') && document.querySelectorAll('#now li').length <= 3`)
	equal(t, "the console", b.logged(), "[]")
}

func TestRealStatusPageLoaders(t *testing.T) {
	r := newRig(t, 1)
	r.readiness, r.extra = "{max_wait: 3h}", "loaders: [{name: refine, type: refine}]"
	s, now := r.published(), hour.Of(time.Now())
	daemon, b := r.start("--roles", "consumer"), newBrowser(t)
	s.Gate(wire.OpenHour{Hour: now - 9, WaitsFor: []string{"host cp1 is late"}})
	s.Put(s.Names.Manifest(now-15, 1), "damaged")
	s.Load("refine", s.Hour(now-14, event.Bad, published.Ruled(wire.Reject)), wire.LoadWithdrawn)
	s.Load("refine", s.Hour(now-13, event.Good), wire.LoadSucceeded, func(r *wire.Receipt) {
		r.Attempts[0].Counts, r.Attempts[0].Warnings = map[string]int64{"rows": 1200}, []string{"column a is <b>NULL"}
	})
	s.Load("refine", s.Hour(now-12, event.Good), wire.LoadFailed)
	s.Hour(now-11, event.Good)
	s.Hour(now-10, event.Good)
	open := func(h hour.Hour) { b.do(chromedp.Navigate("http://" + daemon.address + "/#text/" + h.String())) }
	open(now - 12)
	b.everyLook("no-loaders", headlineIs("No instance runs the loaders, 1 overdue source, 1 failed load, 1 damaged file")+
		` && /^refine failed disk full.*hourgate rerun refine text /.test(text('#loaders li'))`)
	b.is(`[...document.querySelectorAll('a.cell')].slice(0, 8).map((c) => c.textContent).join('')`, "#R!L……»»")
	for h, condition := range map[hour.Hour]string{
		now - 15: `text('#hour-title').endsWith('damaged') && text('#next').includes('hourgate recheck')`,
		now - 14: `text('#loaders li').startsWith('refine withdrawn')`,
		now - 13: `text('#loaders li') === 'refine succeeded column a is <b>NULL · rows: 1,200'`,
		now - 11: `text('#loaders li') === 'refine waiting it has not started'`,
		now - 9:  `text('#waits').includes('host cp1 is late')`,
	} {
		open(h)
		b.await(condition)
	}
	equal(t, "the console", b.logged(), "[]")

	// A daemon that hangs accepts connections and answers none. A request gives up after 25 s, and the notice must not wait for that.
	daemon.signal(syscall.SIGSTOP)
	b.await(`text('#stale').startsWith('No answer') && text('#now').includes('for over 12 seconds')`)
	b.everyLook("hung", `(scrollTo(0, 1e5), scrollY > 0 && one('#stale').getBoundingClientRect().top === 0)`)
}

func TestRealStatusPageWithFiftySources(t *testing.T) {
	r := newRig(t, 1)
	now := hour.Of(time.Now())
	sources := []published.Source{r.published()}
	for n := 1; n < 50; n++ {
		name := fmt.Sprint("site", n)
		sources = append(sources, published.Source{T: t, Store: r.store, Names: layout.For(r.name, new(config.DefaultSource(name)))})
		r.extra += fmt.Sprintf("  - {name: %s, topics: [%[1]s]}\n", name)
		_, err := r.admin.CreateTopic(t.Context(), 1, 1, nil, name)
		must(t, err)
	}
	daemon, b := r.start("--roles", "sinks"), newBrowser(t)
	for _, s := range sources {
		s.Gate()
		s.Hour(now, event.Good)
	}
	sources[37].Hour(now-1, event.Bad)
	b.do(chromedp.Navigate("http://" + daemon.address))
	b.everyLook("fifty", headlineIs("1 bad hour")+` && document.querySelectorAll('.row').length === 50 && document.body.scrollHeight < 2000`)
	b.click(`.row`)
	b.await(`one('#source-site37 .cell.bad') && document.querySelectorAll('.source').length === 1`)

	must(t, os.WriteFile(r.store.URL(r.names.Status()), []byte("damaged"), 0o600))
	b.await(headlineIs("1 bad hour, 1 damaged file"))
	equal(t, "the console", b.logged(), "[]")
}
