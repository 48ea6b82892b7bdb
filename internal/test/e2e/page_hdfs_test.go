//go:build real

package e2e

import (
	"io"
	"net"
	"net/url"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/test/testenv"
)

// namenodeProxy passes a namenode's answers on late, or hangs up.
type namenodeProxy struct{ slow, down atomic.Bool }

func (p *namenodeProxy) serve(listener net.Listener, namenode string) {
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		go p.relay(client, namenode)
	}
}

func (p *namenodeProxy) relay(client net.Conn, namenode string) {
	defer func() { _ = client.Close() }()
	server, err := net.Dial("tcp", namenode)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(server, client)
		_ = server.Close()
	}()
	for buffer := make([]byte, 64<<10); err == nil && !p.down.Load(); {
		var n int
		if n, err = server.Read(buffer); p.slow.Load() {
			time.Sleep(3 * time.Second)
		}
		if err == nil && !p.down.Load() {
			_, err = client.Write(buffer[:n])
		}
	}
}

func TestRealStatusPageOverHDFSThatIsSlowAndThenDown(t *testing.T) {
	r := newRealRig(t, 1)
	root, err := url.Parse(r.root)
	must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	var proxy namenodeProxy
	go proxy.serve(listener, root.Host)
	root.Host = listener.Addr().String()
	r.root = root.String()

	s, now := r.published(), hour.Of(time.Now())
	daemon, b := r.start("--roles", "consumer"), newBrowser(t)
	s.Gate()
	s.Hour(now-1, event.Bad)
	s.Hour(now, event.Good)
	b.do(chromedp.Navigate("http://" + daemon.address))
	b.await(headlineIs("1 bad hour") + ` && one('.cell.bad') && !text('#stale')`)

	const inSight = ` && text('#stale').startsWith('Storage is slow') && text('h1').includes('1 bad hour') && one('.stale .cell.bad')`
	proxy.slow.Store(true)
	b.everyLook("hdfs-slow", `text('#now').includes('storage is slow to answer at hdfs://')`+inSight)
	proxy.down.Store(true)
	proxy.slow.Store(false)
	b.everyLook("hdfs-down", `text('#now').includes('storage cannot be read at hdfs://')`+inSight)
	proxy.down.Store(false)
	b.await(headlineIs("1 bad hour") + ` && !text('#stale')`)
	testenv.Eventually(t, "the metrics count the bad hour", func() bool { return daemon.metric("hourgate_needs_attention") == 1 })
}
