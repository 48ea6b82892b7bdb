//go:build real

package hdfsstore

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

	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/storage/storetest"
	"github.com/hourgate/hourgate/internal/test/testenv"
)

// prepare opens a root and makes its folder, as backend.Open does.
func prepare(t *testing.T, root string) (store.Store, error) {
	u, err := url.Parse(root)
	storetest.OK(t, err)
	s, err := Open(u, Options{})
	storetest.OK(t, err)
	t.Cleanup(func() { storetest.OK(t, s.Close()) })
	return s, store.Probe(s, ".")
}

func prepared(t *testing.T, root string) store.Store {
	s, err := prepare(t, root)
	storetest.OK(t, err)
	return s
}

func TestRealHDFSContract(t *testing.T) {
	storetest.Run(t, func(t *testing.T) store.Store { return prepared(t, testenv.HDFSRoot(t)) })
}

func TestRealHDFSRootErrors(t *testing.T) {
	root := testenv.HDFSRoot(t)
	storetest.Put(t, prepared(t, root), "file", "")
	for _, bad := range []string{"/file", "/file/below"} {
		_, err := prepare(t, root+bad)
		storetest.WantOneLine(t, err, "/file is not a folder")
	}

	t.Setenv("HADOOP_USER_NAME", "outsider")
	_, err := prepare(t, root)
	storetest.WantError(t, err, fs.ErrPermission)
	storetest.WantOneLine(t, err, `"outsider"`)
}

func TestRealHDFSNameserviceSkipsASilentNamenode(t *testing.T) {
	u, err := url.Parse(testenv.HDFSRoot(t))
	storetest.OK(t, err)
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
	s, err := open(u, Options{}, limits)
	storetest.OK(t, err)
	defer s.Close()
	storetest.Put(t, s, "file", "content")
	storetest.WantContent(t, s, "file", "content")
	if got, want := s.URL("file"), u.String()+"/file"; got != want {
		t.Errorf("URL is %q, want %q", got, want)
	}
}

func TestRealHDFSFilesSpanBlocks(t *testing.T) {
	const block = 1 << 20
	s := prepared(t, testenv.HDFSRoot(t)).(*hdfsStore)
	s.clients.current.defaults.BlockSize = block
	for name, size := range map[string]int{"exact": 2 * block, "ragged": 2*block + 777} {
		storetest.Put(t, s, name, string(storetest.Noise(size)))
		storetest.WantContent(t, s, name, string(storetest.Noise(size)))
	}
}

func TestRealHDFSWriterOutlivesItsClient(t *testing.T) {
	s := prepared(t, testenv.HDFSRoot(t)).(*hdfsStore)
	w, err := s.Create("file")
	storetest.OK(t, err)
	old := s.clients.current
	s.clients.renewAt = time.Time{}
	storetest.WantEntries(t, s, ".", "file")
	testenv.Eventually(t, "only the writer uses the old client", func() bool { return old.users.Load() == 1 })

	_, err = io.WriteString(w, "content")
	storetest.OK(t, err)
	storetest.OK(t, w.Close())
	storetest.WantContent(t, s, "file", "content")
	if users := old.users.Load(); users != 0 {
		t.Errorf("the old client still has %d users", users)
	}
	storetest.OK(t, s.Close())
	_, err = s.Stat("file")
	storetest.WantError(t, err, fs.ErrClosed)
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
			s := prepared(t, testenv.HDFSRoot(t)).(*hdfsStore)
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

			storetest.Put(t, s, "staging/file", "content")
			storetest.OK(t, store.Move(s, "staging/file", "file"))
			storetest.WantContent(t, s, "file", "content")
			if !lost.Load() {
				t.Error("no reply was lost")
			}
		})
	}
}

func TestRealHDFSGivesUpOnSilentDatanodes(t *testing.T) {
	s := prepared(t, testenv.HDFSRoot(t)).(*hdfsStore)
	storetest.Put(t, s, "old", "content")
	limits := defaultTimeouts
	limits.datanode = 50 * time.Millisecond
	impatient, err := clientOptions(&url.URL{Host: s.host}, Options{}, limits)
	storetest.OK(t, err)
	silent := silentServer(t).Addr().String()
	s.clients.options.DatanodeDialFunc = func(ctx context.Context, network, _ string) (net.Conn, error) {
		return impatient.DatanodeDialFunc(ctx, network, silent)
	}
	s.clients.renew()

	_, err = store.ReadFile(s, "old")
	storetest.WantOneLine(t, err, "timeout")

	w, err := s.Create("new")
	storetest.OK(t, err)
	_, err = io.WriteString(w, "content")
	storetest.WantOneLine(t, err, "timeout")
	storetest.WantOneLine(t, w.Close(), "timeout")
}
