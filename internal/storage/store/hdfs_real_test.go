//go:build real

package store

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"net"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hourgate/hourgate/internal/test/testenv"
)

func TestRealHDFSContract(t *testing.T) { runContract(t, testenv.HDFSRoot) }

func TestRealHDFSRootErrors(t *testing.T) {
	root := testenv.HDFSRoot(t)
	put(t, open(t, root), "file", "")
	for _, bad := range []string{"/file", "/file/below"} {
		_, err := Open(root + bad)
		wantOneLine(t, err, "/file is not a folder")
	}

	t.Setenv("HADOOP_USER_NAME", "stranger")
	_, err := Open(root)
	wantError(t, err, fs.ErrPermission)
	wantOneLine(t, err, `"stranger"`)
}

func TestRealHDFSNameserviceSkipsASilentNamenode(t *testing.T) {
	u, err := url.Parse(testenv.HDFSRoot(t))
	ok(t, err)
	_, port, _ := strings.Cut(u.Host, ":")
	useHadoopConf(t, map[string]string{
		"dfs.nameservices":                     "analytics",
		"dfs.ha.namenodes.analytics":           "a,b",
		"dfs.namenode.rpc-address.analytics.a": silentServer(t).Addr().String(),
		"dfs.namenode.rpc-address.analytics.b": "localhost:" + port, // Sorts last, so is tried last.
	})
	u.Host = "analytics"
	limits := defaultTimeouts
	limits.namenode = 4 * time.Second
	s, err := openHDFS(u, settings{}, limits)
	ok(t, err)
	defer s.Close()
	put(t, s, "file", "content")
	wantContent(t, s, "file", "content")
	if got, want := s.URL("file"), u.String()+"/file"; got != want {
		t.Errorf("URL is %q, want %q", got, want)
	}
}

func TestRealHDFSFilesSpanBlocks(t *testing.T) {
	const block = 1 << 20
	s := open(t, testenv.HDFSRoot(t)).(*hdfsStore)
	s.clients.current.defaults.BlockSize = block
	for name, size := range map[string]int{"exact": 2 * block, "ragged": 2*block + 777} {
		put(t, s, name, string(noise(size)))
		wantContent(t, s, name, string(noise(size)))
	}
}

func TestRealHDFSWriterOutlivesItsClient(t *testing.T) {
	s := open(t, testenv.HDFSRoot(t)).(*hdfsStore)
	w, err := s.Create("file")
	ok(t, err)
	old := s.clients.current
	s.clients.renewAt = time.Time{}
	wantEntries(t, s, ".", "file")
	testenv.Eventually(t, "only the writer uses the old client", func() bool { return old.users.Load() == 1 })

	_, err = io.WriteString(w, "content")
	ok(t, err)
	ok(t, w.Close())
	wantContent(t, s, "file", "content")
	if users := old.users.Load(); users != 0 {
		t.Errorf("the old client still has %d users", users)
	}
	ok(t, s.Close())
	_, err = s.Stat("file")
	wantError(t, err, fs.ErrClosed)
}

// lossyConn lets the namenode carry out one call of a method, and then loses the reply.
type lossyConn struct {
	net.Conn
	method string
	lost   *atomic.Bool
}

func (c lossyConn) Write(p []byte) (int, error) {
	n, err := c.Conn.Write(p)
	if bytes.Contains(p, []byte(c.method)) && c.lost.CompareAndSwap(false, true) {
		_, _ = c.Read(make([]byte, 1))
		_ = c.Close()
	}
	return n, err
}

func TestRealHDFSSettlesLostReplies(t *testing.T) {
	for _, method := range []string{"rename2", "complete", "updateBlockForPipeline", "mkdirs"} {
		t.Run(method, func(t *testing.T) {
			t.Parallel()
			s := open(t, testenv.HDFSRoot(t)).(*hdfsStore)
			var lost atomic.Bool
			dial := s.clients.options.NamenodeDialFunc
			s.clients.options.NamenodeDialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
				conn, err := dial(ctx, network, address)
				if err != nil {
					return nil, err
				}
				return lossyConn{Conn: conn, method: method, lost: &lost}, nil
			}
			s.clients.renew()

			put(t, s, "staging/file", "content")
			ok(t, s.Rename("staging/file", "file"))
			wantContent(t, s, "file", "content")
			if !lost.Load() {
				t.Error("no reply was lost")
			}
		})
	}
}

func TestRealHDFSGivesUpOnSilentDatanodes(t *testing.T) {
	s := open(t, testenv.HDFSRoot(t)).(*hdfsStore)
	put(t, s, "old", "content")
	limits := defaultTimeouts
	limits.datanode = 50 * time.Millisecond
	impatient, err := clientOptions(&url.URL{Host: s.host}, settings{}, limits)
	ok(t, err)
	silent := silentServer(t).Addr().String()
	s.clients.options.DatanodeDialFunc = func(ctx context.Context, network, _ string) (net.Conn, error) {
		return impatient.DatanodeDialFunc(ctx, network, silent)
	}
	s.clients.renew()

	_, err = ReadFile(s, "old")
	wantOneLine(t, err, "timeout")

	w, err := s.Create("new")
	ok(t, err)
	_, err = io.WriteString(w, "content")
	wantOneLine(t, err, "timeout")
	wantOneLine(t, w.Close(), "timeout")
}
