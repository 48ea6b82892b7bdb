// Package output is where a loader's hours are published.
package output

import (
	"errors"
	"io/fs"
	"path"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/fence"
	"github.com/hourgate/hourgate/internal/storage/layout"
)

// Output is one loader's table, as one owner changes it. Each change can be repeated, and fails with
// fence.ErrLost once another owner has taken over.
type Output interface {
	// Publish replaces an hour with the files that a job wrote into a work folder.
	Publish(h hour.Hour, work string) error
	// Withdraw tells readers that an hour is no longer to be used.
	Withdraw(hour.Hour) error
	// Purge deletes an hour's rows for good.
	Purge(hour.Hour) error
}

// Folders is the Output that has a folder for each hour, with a _SUCCESS flag in it.
type Folders struct {
	Fence fence.Fence
	// Of returns an hour's folder.
	Of func(hour.Hour) string
}

// Publish implements Output.
func (f Folders) Publish(h hour.Hour, work string) error {
	err := f.Fence.Replace(f.Of(h), work, layout.Success)
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New("the job succeeded, but wrote no folder at ${output}")
	}
	return err
}

// Withdraw leaves the files, as the gate does with a raw hour, so that no running query breaks.
func (f Folders) Withdraw(h hour.Hour) error {
	return f.Fence.Lower(path.Join(f.Of(h), layout.Success))
}

// Purge implements Output.
func (f Folders) Purge(h hour.Hour) error { return f.Fence.Delete(f.Of(h)) }
