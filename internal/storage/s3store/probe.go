package s3store

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/hourgate/hourgate/internal/storage/store"
)

// Probe refuses a store that ignores a condition on which the fence rests, and so also tries every permission.
// It works in a folder, and leaves nothing there.
func (s *Store) Probe(dir string) error {
	if _, err := s.Stat("."); err != nil { // The answer to a listing names a wrong bucket, region or key best.
		return err
	}
	name := path.Join(dir, ".probe-"+rand.Text())
	defer func() { _ = s.Delete(name) }()
	var first store.Version
	var upload store.Upload
	put := func(text, etag string) (store.Version, error) { return s.PutIf(name, []byte(text), etag, 0) }
	for _, step := range []struct {
		do func() error
		// ignored is what the store does wrong if the step succeeds, or "" if it should succeed.
		ignored string
	}{
		{func() (err error) { first, err = put("first", ""); return err }, ""},
		{func() error { _, err := put("second", ""); return err }, "it overwrites an object despite If-None-Match"},
		{func() error { _, err := put("third", first.ETag); return err }, ""},
		{func() error { _, err := put("fourth", first.ETag); return err }, "it overwrites an object that has changed, despite If-Match"},
		{func() error { return s.Delete(name) }, ""},
		{func() error { _, err := put("fifth", first.ETag); return err }, "it writes an object that is absent, despite If-Match"},
		{func() (err error) { upload, err = s.Begin(name, nil); return err }, ""},
		{func() error { return errors.Join(s.Complete(upload), s.Delete(name)) }, ""},
		{func() error { return s.Complete(upload) }, "it completes a multipart upload a second time"},
		{func() (err error) { upload, err = s.Begin(name, nil); return err }, ""},
		{func() error { return s.Abort(upload) }, ""},
		{func() error { return s.Complete(upload) }, "it completes a multipart upload that was aborted"},
		{func() error { _, err := s.Unfinished(dir); return err }, ""},
	} {
		err := step.do()
		refused := errors.Is(err, store.ErrChanged) || errors.Is(err, fs.ErrNotExist)
		switch {
		case step.ignored != "" && err == nil:
			return fmt.Errorf("the store cannot keep a paused instance from overwriting its successor's work: %s. Use a newer version, or another store", step.ignored)
		case step.ignored == "" && refused:
			return fmt.Errorf("the store refuses a conditional write that should succeed, so it does not compare ETags as S3 does: %w", err)
		case err != nil && !refused:
			return err
		}
	}
	return nil
}
