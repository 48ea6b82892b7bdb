// Package output is where a loader's hours are published.
package output

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/fence"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/store"
)

// Output is one loader's table, as one owner changes it. Each change can be repeated. One of an owner that has been
// replaced does no harm: it fails, or else its successor's first change follows it.
type Output interface {
	// Prepare comes before each job. It returns the field ids that the job must write, if the table has any.
	Prepare(context.Context) (fieldIDs map[string]int, err error)
	// Publish replaces an hour with the files that a job wrote into a work folder.
	Publish(ctx context.Context, c Change, work string) (warnings []string, err error)
	// Withdraw tells readers that an hour is no longer to be used.
	Withdraw(context.Context, Change) error
	// Purge deletes a span's rows for good. Ready is those of its hours that may have any.
	Purge(ctx context.Context, span hour.Span, ready []hour.Hour) error
}

// Change says what happens to an hour.
type Change struct {
	Hour     hour.Hour `json:"hour"`
	Revision int       `json:"revision"`
	// Number is that of a journal entry which was stored just before. It grows from change to change of a source,
	// also across owners.
	Number int64 `json:"number"`
	// Skipped says that a withdrawn hour is good, and that the user chose not to load it.
	Skipped bool `json:"skipped,omitempty"`
	// Retry says that an earlier attempt may have left files behind.
	Retry bool `json:"retry,omitempty"`
}

// Folders is the Output that has a folder for each hour, with a _SUCCESS flag in it.
type Folders struct {
	Fence fence.Fence
	// Of returns an hour's folder.
	Of func(hour.Hour) string
	// Shared is set if another output's folders may lie in these. A purge then lists each there, and deletes only files.
	Shared store.Store
}

// Prepare implements Output.
func (Folders) Prepare(context.Context) (map[string]int, error) { return nil, nil }

// Publish implements Output.
func (f Folders) Publish(_ context.Context, c Change, work string) ([]string, error) {
	err := f.Fence.Replace(f.Of(c.Hour), work, layout.Success)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("the job succeeded, but wrote no folder at ${output}")
	}
	return nil, err
}

// Withdraw leaves the files, as the gate does with a raw hour, so that no running query breaks.
func (f Folders) Withdraw(_ context.Context, c Change) error {
	return f.Fence.Lower(path.Join(f.Of(c.Hour), layout.Success))
}

// Purge implements Output.
func (f Folders) Purge(ctx context.Context, _ hour.Span, ready []hour.Hour) error {
	for i, h := range ready {
		if i > 0 && f.Of(h) == f.Of(ready[i-1]) {
			continue
		}
		if err := cmp.Or(ctx.Err(), f.delete(f.Of(h))); err != nil {
			return err
		}
	}
	return nil
}

func (f Folders) delete(folder string) error {
	if f.Shared == nil {
		return f.Fence.Delete(folder)
	}
	entries, err := store.ListOrNone(f.Shared, folder)
	for i := 0; i < len(entries) && err == nil; i++ {
		if !entries[i].IsDir() {
			err = f.Fence.Delete(path.Join(folder, entries[i].Name()))
		}
	}
	return err
}
