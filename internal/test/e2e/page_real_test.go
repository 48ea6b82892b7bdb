//go:build real

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/test/testenv"
)

// serveDemo returns once the last scene is over.
func serveDemo(t *testing.T) (page, broker string, stop func()) {
	out, err := os.Create(filepath.Join(t.TempDir(), "out"))
	must(t, err)
	cmd := exec.Command(binary, "demo", "--serve", "--listen", "127.0.0.1:0", "--out", filepath.Join(t.TempDir(), "data"))
	cmd.Stdout, cmd.Stderr = out, out
	must(t, cmd.Start())
	must(t, out.Close())
	stop = func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	var printed []byte
	t.Cleanup(func() {
		if stop(); t.Failed() {
			t.Logf("the demo printed, at the end:\n%s", printed[max(0, len(printed)-1000):])
		}
	})
	serving := regexp.MustCompile(`status page on (\S+) and Kafka on (\S+),`)
	testenv.Eventually(t, "the demo has played", func() bool {
		printed, _ = os.ReadFile(out.Name())
		return serving.Match(printed)
	})
	match := serving.FindSubmatch(printed)
	return string(match[1]), string(match[2]), stop
}

func TestRealStatusPage(t *testing.T) {
	page, broker, stopDemo := serveDemo(t)
	b := newBrowser(t)
	b.do(chromedp.Navigate(page))
	b.everyLook("demo", `text('h1') === '2 bad hours' && one('.plot') && !one('.cell.unloaded')`)
	b.is(`document.querySelectorAll('.grid .cell').length`, "168")
	b.is(`[...document.querySelectorAll('.cell.good, .cell.warned, .cell.bad')].slice(0, 6).map((c) => c.textContent).join('')`, "✓✓✓✕✓✕")
	b.is(`/drift: .*fewer.*loss: 542 of/.test(text('#now'))`, "true")
	b.is(`['.this-week', '.last-week'].every((line) => one('.plot ' + line).getBBox().width > 700)`, "true")

	// Every lost record has its place in the picture.
	bad := b.value(`one('.cell.bad').hash`)
	b.click(`.cell[href="` + bad + `"]`)
	b.await(`text('#checks tbody tr').startsWith('lossfail542 of') && document.activeElement.id === 'hour-title'`)
	b.is(`[location.hash, /A week before1\d,\d{3}Change/.test(text('#hour dl'))]`, bad+",true")
	b.is(`[document.querySelectorAll('#loss svg').length, [...document.querySelectorAll('#loss rect')].reduce((sum, r) => sum + +r.dataset.missing, 0)]`, "20,542")
	b.photograph("readme", "#next")
	b.everyLook("hour", `one('#gaps') && one('#loss svg').clientWidth > 300`)
	b.click(`#gaps .toggle`)
	b.await(`[...document.querySelectorAll('#gaps td:nth-child(5)')].reduce((sum, td) => sum + +td.textContent, 0) === 542`)
	b.click(`#gaps .toggle`)

	// The plot follows keys and a finger.
	b.do(chromedp.Focus(chromedp.CSS(`.plot`)), chromedp.KeyEvent(kb.Home), chromedp.KeyEvent(kb.ArrowUp), chromedp.KeyEvent(kb.ArrowRight))
	b.await(`one('.plot').ariaValueNow === '25' && /01:00: [\d,]+; a week before, [\d,]+/.test(text('.reading'))`)
	b.touch(".plot")
	b.await(`Math.abs(one('.plot').ariaValueNow - 80) < 3`)

	// Late records revise the hour while the page is open. Their host's name is HTML, which the page must show
	// as text.
	const name = `<img src=x onerror=window.ran=1>`
	b.value(`(one('#hosts .scroll').focus(), scrollTo(0, 300))`)
	sendLate(t, broker, strings.TrimPrefix(bad, "#text/"), name)
	b.await(`text('#revisions').includes('late records') && text('#now').includes('<img') && text('#gaps').includes('<img')`)
	b.is(`[scrollY > 250 && scrollY < 400, document.activeElement.ariaLabel]`, "true,Hosts")
	b.is(`[text('#hosts td'), text('#loss .name'), one('main img'), window.ran]`, name+","+name+",,")
	b.is(`text('#gaps td:nth-child(6)')`, "9007199254741003")

	b.click(`#next button`)
	b.await(`text('#next button') === 'Copied'`)
	paste(t, b.value(`getSelection()`))
	b.await(`text('h1') === '1 bad hour' && one('.cell.accepted') && /^Accepted by .*: usable despite loss/.test(text('#hour > :nth-child(2)'))`)

	b.do(chromedp.Focus(chromedp.CSS(`.cell[aria-current]`)), chromedp.KeyEvent(kb.ArrowLeft), chromedp.KeyEvent(kb.Enter))
	b.await(`text('#hour-title').endsWith('good') && text('#loaders li').startsWith('refine succeeded')`)
	equal(t, "the console", b.logged(), "[]")

	stopDemo()
	b.everyLook("lost", `text('h1') === 'No answer from hourgate' && one('body.lost #hosts')`)
}

// touch taps the middle of an element.
func (b *browser) touch(selector string) {
	var x, y float64
	_, err := fmt.Sscan(b.value(`((box) => (box.x + box.width / 2) + ' ' + (box.y + box.height / 2))((one('`+selector+`').scrollIntoView(), one('`+selector+`').getBoundingClientRect()))`), &x, &y)
	must(b.T, err)
	for _, step := range []input.DispatchTouchEventParams{{Type: "touchStart", TouchPoints: []*input.TouchPoint{{X: x, Y: y}}}, {Type: "touchEnd", TouchPoints: []*input.TouchPoint{}}} {
		_, err = chromedp.Call(b.tab, input.DispatchTouchEvent, step)
		must(b.T, err)
	}
}

// sendLate sends a minute's records of one host, of which the middle 80 are lost. Its numbers are beyond 2^53.
func sendLate(t *testing.T, broker, hourName, host string) {
	h, err := hour.Parse(hourName)
	must(t, err)
	client, err := kgo.NewClient(kgo.SeedBrokers(broker), kgo.DefaultProduceTopic("webrequest_text"))
	must(t, err)
	defer client.Close()
	var records []*kgo.Record
	for n := range int64(100) {
		if n < 10 || n >= 90 {
			records = append(records, kgo.KeyStringRecord(host, fmt.Sprintf(`{"hostname":%q,"sequence":%d,"dt":%d}`, host, 1<<53+1+n, h.Start()+1800+n/2)))
		}
	}
	must(t, client.ProduceSync(t.Context(), records...).FirstErr())
}
