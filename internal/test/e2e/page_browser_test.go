//go:build real

package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/hourgate/hourgate/internal/test/testenv"
)

// browser is one tab of a headless Chromium.
type browser struct {
	*testing.T
	tab context.Context

	mutex   sync.Mutex
	console []string
}

func newBrowser(t *testing.T) *browser {
	program, err := exec.LookPath("chromium")
	must(t, err)
	ctx, cancel := context.WithTimeout(context.Background(), 8*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.WSURLReadTimeout(2*time.Minute), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-sync", true))...)
	t.Cleanup(cancel)
	b := &browser{T: t}
	b.tab, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	b.do(chromedp.EmulateViewport(1100, 800))
	messages := chromedp.Console(b.tab)
	go func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			b.mutex.Lock()
			b.console = append(b.console, message.Text)
			b.mutex.Unlock()
		}
	}()
	return b
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	must(b.T, chromedp.Do(b.tab, steps...))
}

// value is a JavaScript expression as a string. In it, one(selector) and text(selector) look at the page.
func (b *browser) value(expression string) string {
	b.Helper()
	text, err := chromedp.Run(b.tab, chromedp.Evaluate[string](
		`((one, text = (s) => one(s)?.textContent ?? '') => String(`+expression+`))((s) => document.querySelector(s))`))
	must(b.T, err)
	return text
}

func (b *browser) is(expression, want string) {
	b.Helper()
	equal(b, expression, b.value(expression), want)
}

func (b *browser) await(condition string) {
	b.Helper()
	testenv.Eventually(b, condition, func() bool {
		if logged := b.logged(); logged != "[]" && b.value(`one('h1')`) == "null" {
			b.Fatalf("the page did not start: %s", logged)
		}
		return b.value("Boolean("+condition+")") == "true"
	})
}

func (b *browser) logged() string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return fmt.Sprint(b.console)
}

func (b *browser) scheme(name string) {
	_, err := chromedp.Call(b.tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: name}},
	})
	must(b.T, err)
}

func (b *browser) click(selector string) {
	b.Helper()
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

// everyLook checks a condition at desktop and phone width, in light and dark. The page must fit each width.
func (b *browser) everyLook(name, condition string) {
	b.Helper()
	for _, width := range []int64{375, 1100} {
		b.do(chromedp.EmulateViewport(width, 800))
		for _, look := range [][2]string{{"dark", "rgb(17, 21, 28)"}, {"light", "rgb(245, 246, 248)"}} {
			b.scheme(look[0])
			b.await(condition)
			b.is(`[getComputedStyle(document.body).backgroundColor, document.documentElement.scrollWidth <= innerWidth]`, look[1]+",true")
			if width == 375 { // No table hides a column either.
				b.is(`[...document.querySelectorAll('.scroll')].filter((s) => s.scrollWidth > s.clientWidth).map((s) => s.ariaLabel)`, "")
			}
			b.photograph(fmt.Sprint(name, "-", width, "-", look[0]))
		}
	}
}

// photograph saves the page, if HOURGATE_SCREENSHOTS names a folder. Given a selector, it ends above that element.
func (b *browser) photograph(name string, above ...string) {
	folder := os.Getenv("HOURGATE_SCREENSHOTS")
	if folder == "" {
		return
	}
	shot := chromedp.FullScreenshot(100)
	for _, selector := range above {
		height, err := strconv.ParseInt(b.value(`(scrollTo(0, 0), one('`+selector+`').offsetTop)`), 10, 64)
		must(b.T, err)
		b.do(chromedp.EmulateViewport(1100, height))
		shot = chromedp.CaptureScreenshot()
	}
	image, err := chromedp.Run(b.tab, shot)
	must(b.T, err)
	must(b.T, os.WriteFile(filepath.Join(folder, name+".png"), image, 0o600))
}
