//go:build real

package s3store

import (
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/storage/storetest"
	"github.com/hourgate/hourgate/internal/test/s3test"
	"github.com/hourgate/hourgate/internal/test/testenv"
)

func TestRealContract(t *testing.T) {
	storetest.OK(t, open(t, s3test.Real(t)).Probe("scratch"))
	storetest.Run(t, func(t *testing.T) store.Store { return open(t, s3test.Real(t)) })
}

func TestRealMistakesAreNamed(t *testing.T) {
	for cause, mistake := range map[string]func(*testing.T, *config.Storage){
		`there is no bucket "absent"`: func(_ *testing.T, s *config.Storage) { s.Root = "s3://absent/logs" },
		"without the bucket":          func(_ *testing.T, s *config.Storage) { s.S3.Endpoint += "/" + s3test.Bucket },
		"set storage.s3.region":       func(_ *testing.T, s *config.Storage) { s.S3.Region = "eu-west-1" },
		"check AWS_ACCESS_KEY_ID":     func(t *testing.T, _ *config.Storage) { t.Setenv("AWS_ACCESS_KEY_ID", "nobody") },
		"check AWS_SECRET_ACCESS_KEY": func(t *testing.T, _ *config.Storage) { t.Setenv("AWS_SECRET_ACCESS_KEY", "wrong") },
		"no AWS credentials":          func(t *testing.T, _ *config.Storage) { t.Setenv("AWS_ACCESS_KEY_ID", "") },
	} {
		t.Run(cause, func(t *testing.T) {
			storage := s3test.Real(t)
			mistake(t, &storage)
			storetest.WantOneLine(t, open(t, storage).Probe("scratch"), cause)
		})
	}
}

// This build of MinIO is from before its conditional writes were mended.
func TestRealOldMinIOIsRefused(t *testing.T) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	storetest.OK(t, err)
	storetest.OK(t, free.Close())
	data, endpoint := t.TempDir(), "http://"+free.Addr().String()
	storetest.OK(t, os.Mkdir(filepath.Join(data, s3test.Bucket), 0o700))
	server := exec.Command(testenv.MinIO(t), "server", "--quiet", "--address", free.Addr().String(), data)
	server.Env = []string{"HOME=" + t.TempDir(), "MINIO_ROOT_USER=" + s3test.Key, "MINIO_ROOT_PASSWORD=" + s3test.Secret, "MINIO_UPDATE=off", "MINIO_BROWSER=off"}
	storetest.OK(t, server.Start())
	defer func() { _, _ = server.Process.Kill(), server.Wait() }()
	testenv.Eventually(t, "MinIO serves", func() bool {
		answer, err := http.Get(endpoint + "/minio/health/cluster")
		return err == nil && answer.Body.Close() == nil && answer.StatusCode == http.StatusOK
	})
	storetest.WantOneLine(t, open(t, s3test.At(endpoint)).Probe("scratch"), "it writes an object that is absent, despite If-Match")
}
