package fence

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/store"
)

const (
	// longestDelay is how late a request can be. S3 refuses one that was signed over 15 minutes ago.
	longestDelay = 20 * time.Minute
	// maxWatched bounds the owner's record while a backlog is published. The newest flags stay in it.
	maxWatched = 200
)

// raised describes a flag that a late delete could still take away.
type raised struct {
	At time.Time `json:"at"`
	// Files is a digest of the files that the flag vouches for.
	Files string `json:"files"`
}

// Raise cannot be a conditional write: "create if absent" would succeed, however late, once the next owner had
// lowered the flag. But an upload can be completed only once, and not after it was aborted. So the upload goes
// into the owner's record before it is completed, and whoever next changes a flag aborts it first.
func (f *objects) Raise(flag string, content []byte) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	files, err := f.digestBeside(flag)
	if err == nil {
		err = f.raise(flag, content, raised{At: time.Now().UTC(), Files: files})
	}
	if err != nil {
		return fmt.Errorf("raise %s: %w", flag, err)
	}
	return nil
}

func (f *objects) raise(flag string, content []byte, r raised) error {
	return retryIfChanged(func() error { // A late delete can undo an upload between its beginning and its end.
		if err := f.abortUpload(); err != nil {
			return err
		}
		upload, err := f.bucket.Begin(flag, content)
		if err != nil {
			return err
		}
		f.record.Upload = &upload
		f.watch(flag, r)
		if err = f.saveRecord(); err == nil {
			err = f.bucket.Complete(upload)
		}
		if err == nil {
			f.record.Upload = nil
		} else if errors.Is(err, ErrLost) {
			_ = f.abortUpload() // It was never recorded, so nobody else would.
		}
		return err
	})
}

func (f *objects) abortUpload() error {
	if f.record.Upload != nil {
		if err := f.bucket.Abort(*f.record.Upload); err != nil {
			return err
		}
	}
	f.record.Upload = nil
	return nil
}

func (f *objects) watch(flag string, r raised) {
	if f.record.Flags == nil {
		f.record.Flags = map[string]raised{}
	}
	flags := f.record.Flags
	f.unsaved = true
	if flags[flag] = r; len(flags) > maxWatched {
		delete(flags, slices.MinFunc(slices.Collect(maps.Keys(flags)), func(a, b string) int { return flags[a].At.Compare(flags[b].At) }))
	}
}

// Lower sends no delete for a flag that is not there, since any delete may arrive late.
func (f *objects) Lower(flag string) error {
	if err := f.forgetFlags(flag); err != nil {
		return fmt.Errorf("lower %s: %w", flag, err)
	}
	if _, err := f.bucket.Head(flag); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if _, err := f.held(); err != nil { // The flag that was seen may be the next owner's.
		return fmt.Errorf("lower %s: %w", flag, err)
	}
	return f.bucket.Delete(flag)
}

// forgetFlags makes sure that no flag at or below a name is raised again, and that the fence is held.
func (f *objects) forgetFlags(name string) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if err := f.abortUpload(); err != nil {
		return err
	}
	maps.DeleteFunc(f.record.Flags, func(flag string, _ raised) bool {
		below := strings.HasPrefix(flag+"/", name+"/")
		f.unsaved = f.unsaved || below
		return below
	})
	if f.unsaved { // The next owner must not find the flag in the stored record.
		return f.saveRecord()
	}
	_, err := f.held()
	return err
}

// Mend looks at the recent flags every so often. It raises one again only beside the very files that it stood by.
func (f *objects) Mend(every time.Duration, contentOf func(string) ([]byte, error)) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if time.Since(f.checkedAt) < every {
		return nil
	}
	defer func() { f.checkedAt = time.Now() }()
	maps.DeleteFunc(f.record.Flags, func(_ string, r raised) bool {
		old := time.Since(r.At) > longestDelay+every
		f.unsaved = f.unsaved || old
		return old
	})
	var missing sync.Map
	err := store.InParallel(f.record.Flags, func(flag string, _ raised) error {
		if _, err := f.bucket.Head(flag); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		missing.Store(flag, true)
		return nil
	})
	for _, flag := range slices.Sorted(maps.Keys(f.record.Flags)) {
		if _, is := missing.Load(flag); is && err == nil {
			err = f.raiseAgain(flag, contentOf)
		}
	}
	return err
}

func (f *objects) raiseAgain(flag string, contentOf func(string) ([]byte, error)) error {
	r := f.record.Flags[flag]
	files, err := f.digestBeside(flag)
	var content []byte
	if err == nil && contentOf != nil {
		content, err = contentOf(flag)
	}
	if errors.Is(err, store.ErrDamaged) || err == nil && files != r.Files {
		delete(f.record.Flags, flag)
		f.unsaved = true
		return nil
	} else if err != nil {
		return err
	}
	return f.raise(flag, content, r)
}

func (f *objects) digestBeside(flag string) (string, error) {
	sizes, err := f.bucket.Tree(path.Dir(flag))
	sum := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(sizes)) {
		if layout.IsData(name) {
			fmt.Fprintf(sum, "%q %d\n", name, sizes[name])
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:12]), err
}
