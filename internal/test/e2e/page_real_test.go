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
	b.await(`text('h1') === '2 bad hours'`)
	b.is(`document.querySelectorAll('.grid .cell').length`, "168")
	b.is(`[...document.querySelectorAll('.cell.good, .cell.warned, .cell.bad')].slice(0, 6).map((c) => c.textContent).join('')`, "✓✓✓✕✓✕")
	b.is(`/drift: .*fewer.*loss: 542 of/.test(text('#now'))`, "true")
	b.is(`['.this-week', '.last-week'].every((line) => one('.plot ' + line).getBBox().width > 700)`, "true")
	b.photograph("wide")

	bad := b.value(`one('.cell.bad').hash`)
	b.do(chromedp.Click(chromedp.CSS(`.cell[href="` + bad + `"]`)))
	b.await(`text('#checks tbody tr').startsWith('lossfail542 of')`)
	b.is(`[location.hash, document.activeElement.id]`, bad+",hour-title")
	b.is(`['#hosts', '#gaps'].every((id) => text(id).includes('.edge.example'))`, "true")
	b.photograph("hour")

	// Late records revise the hour while the page is open. Their host's name is HTML, which the page must show
	// as text.
	const name = `<img src=x onerror=window.ran=1>`
	b.value(`(one('#hosts .scroll').focus(), scrollTo(0, 300))`)
	sendLate(t, broker, strings.TrimPrefix(bad, "#text/"), name)
	b.await(`text('#revisions').includes('late records') && text('#now').includes('<img') && text('#gaps').includes('<img')`)
	b.is(`[scrollY > 250 && scrollY < 400, document.activeElement.ariaLabel]`, "true,Hosts")
	b.is(`[text('#hosts td'), one('main img'), window.ran]`, name+",,")
	b.is(`text('#gaps td:nth-child(4)')`, "9007199254741003")

	b.do(chromedp.Focus(chromedp.CSS(`.cell[tabindex="0"]`)), chromedp.KeyEvent(kb.ArrowLeft), chromedp.KeyEvent(kb.Enter))
	b.await(`text('#hour-title').endsWith('good') && text('#loader-runs').includes('refinesucceeded')`)

	b.scheme("dark")
	b.do(chromedp.EmulateViewport(375, 700), chromedp.Navigate("about:blank"), chromedp.Navigate(page+bad))
	b.await(`one('#gaps')`)
	b.is(`document.documentElement.scrollWidth <= 375`, "true")
	b.is(`getComputedStyle(document.body).backgroundColor`, "rgb(17, 21, 28)")
	b.photograph("narrow")
	equal(t, "the console", b.logged(), "[]")

	stopDemo()
	b.await(`text('h1') === 'No answer from hourgate' && one('body.lost #gaps')`)
	b.photograph("lost")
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
