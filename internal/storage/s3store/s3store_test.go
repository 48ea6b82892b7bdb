package s3store

import (
	"bytes"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/storage/storetest"
	"github.com/hourgate/hourgate/internal/test/s3test"
)

func open(t *testing.T, storage config.Storage) *Store {
	root, err := url.Parse(storage.Root)
	storetest.OK(t, err)
	s, err := Open(root, storage.S3)
	storetest.OK(t, err)
	return s
}

func TestContract(t *testing.T) {
	storetest.OK(t, open(t, s3test.Fake(t)).Probe("scratch"))
	storetest.Run(t, func(t *testing.T) store.Store { return open(t, s3test.Fake(t)) })
}

// everyFirstAttempt gives each call a fault, and lets the attempt after it through.
func everyFirstAttempt(fault s3test.Meddler) s3test.Meddler {
	return func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if strings.HasPrefix(r.Header.Get("Amz-Sdk-Request"), "attempt=1;") {
			fault(w, r, pass)
		} else {
			pass.ServeHTTP(w, r)
		}
	}
}

func refuse(status int, code string) s3test.Meddler {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, "<Error><Code>"+code+"</Code><Message>As the test\nwants.</Message></Error>")
	}
}

func loseReply(_ http.ResponseWriter, r *http.Request, pass http.Handler) {
	pass.ServeHTTP(httptest.NewRecorder(), r)
	panic(http.ErrAbortHandler)
}

func TestEveryCallOutlastsAFault(t *testing.T) {
	for name, fault := range map[string]s3test.Meddler{
		"throttling": refuse(http.StatusServiceUnavailable, "SlowDown"),
		"a race":     refuse(http.StatusConflict, "ConditionalRequestConflict"),
		"lost reply": loseReply,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, large := open(t, s3test.Through(t, s3test.Fake(t), everyFirstAttempt(fault))), storetest.Noise(partSize+1)
			storetest.OK(t, s.Probe("scratch"))
			for name, data := range map[string][]byte{"small": []byte("text"), "large": large} {
				storetest.OK(t, store.WriteFile(s, "from/"+name, data))
				storetest.OK(t, store.Move(s, "from/"+name, "to/"+name))
				storetest.WantContent(t, s, "to/"+name, string(data))
			}
			storetest.WantError(t, store.WriteFile(s, "to/small", []byte("text")), fs.ErrExist)
			storetest.WantEntries(t, s, ".", "to")
		})
	}
}

func TestReadingGoesOnAfterACut(t *testing.T) {
	var cuts atomic.Int32
	data := storetest.Noise(100_000)
	s := open(t, s3test.Through(t, s3test.Fake(t), func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		whole := httptest.NewRecorder()
		pass.ServeHTTP(whole, r)
		for name, values := range whole.Header() {
			w.Header()[name] = values
		}
		w.WriteHeader(whole.Code)
		if _, _ = w.Write(whole.Body.Next(30_000)); whole.Body.Len() > 0 {
			cuts.Add(1)
			_ = http.NewResponseController(w).Flush()
			panic(http.ErrAbortHandler)
		}
	}))
	storetest.OK(t, store.WriteFile(s, "file", data))
	if got, err := store.ReadFile(s, "file"); err != nil || !bytes.Equal(got, data) || cuts.Load() < 3 {
		t.Errorf("read %d bytes through %d cuts: %v", len(got), cuts.Load(), err)
	}
}

func TestProbeRefusesAStoreThatIgnoresACondition(t *testing.T) {
	for _, header := range []string{"If-None-Match", "If-Match"} {
		s := open(t, s3test.Through(t, s3test.Fake(t), func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
			r.Header.Del(header)
			pass.ServeHTTP(w, r)
		}))
		storetest.WantOneLine(t, s.Probe("scratch"), "despite "+header)
		storetest.WantEntries(t, s, ".")
	}
	s := open(t, s3test.Through(t, s3test.Fake(t), func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if r.Method != http.MethodDelete || !r.URL.Query().Has("uploadId") {
			pass.ServeHTTP(w, r)
		}
	}))
	storetest.WantOneLine(t, s.Probe("scratch"), "upload that was aborted")
}

func TestAnErrorNamesItsCause(t *testing.T) {
	for cause, answer := range map[string]s3test.Meddler{
		"the credentials need s3:ListBucket": refuse(http.StatusForbidden, "AccessDenied"),
		"the session token has expired":      refuse(http.StatusBadRequest, "ExpiredToken"),
		"this machine's clock":               refuse(http.StatusForbidden, "RequestTimeTooSkewed"),
		"400 KMS.NotFoundException":          refuse(http.StatusBadRequest, "KMS.NotFoundException"),
		"the bucket is in region eu-west-1, not us-east-1": func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
			w.Header().Set("X-Amz-Bucket-Region", "eu-west-1")
			refuse(http.StatusMovedPermanently, "PermanentRedirect")(w, r, pass)
		},
	} {
		storetest.WantOneLine(t, open(t, s3test.Through(t, s3test.Fake(t), answer)).Probe("scratch"), cause)
	}
}

func TestEveryNewObjectAsksForEncryption(t *testing.T) {
	var mutex sync.Mutex
	asked := map[string]string{}
	storage := s3test.Through(t, s3test.Fake(t), func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if s3test.Changes(r) && !r.URL.Query().Has("uploadId") {
			mutex.Lock()
			asked[s3test.Kind(r)] = r.Header.Get("X-Amz-Server-Side-Encryption") + " " + r.Header.Get("X-Amz-Server-Side-Encryption-Aws-Kms-Key-Id")
			mutex.Unlock()
		}
		pass.ServeHTTP(w, r)
	})
	storage.S3.Encryption, storage.S3.KMSKey = "aws:kms", "alias/logs"
	s := open(t, storage)
	storetest.OK(t, store.WriteFile(s, "small", nil))
	storetest.OK(t, store.WriteFile(s, "large", storetest.Noise(partSize)))
	storetest.OK(t, s.Copy("small", "copy"))
	for _, kind := range []string{"PUT", "POST", "COPY"} {
		if asked[kind] != "aws:kms alias/logs" {
			t.Errorf("%s asks for %q", kind, asked[kind])
		}
	}
}

func TestAWriterHoldsLittleAndLeavesNoUpload(t *testing.T) {
	s := open(t, s3test.Fake(t))
	w, err := s.Create("staging/segment")
	storetest.OK(t, err)
	for chunk := storetest.Noise(64 << 10); w.(*writer).upload.ID == ""; {
		if _, err = w.Write(chunk); err != nil || cap(w.(*writer).memory) > 2*maxInMemory {
			t.Fatalf("it holds %d bytes: %v", cap(w.(*writer).memory), err)
		}
	}
	for _, want := range []int{1, 0} {
		if uploads, err := s.Unfinished("staging"); err != nil || len(uploads) != want {
			t.Errorf("got the uploads %v, %v; want %d", uploads, err, want)
		}
		w.Abandon()
	}
}
