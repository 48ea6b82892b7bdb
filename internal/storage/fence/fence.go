// Package fence keeps an owner that was paused from changing storage after another has taken over.
// Kafka can fence a producer, but no file system, so each kind of storage needs a way of its own.
package fence

import (
	"errors"

	"github.com/hourgate/hourgate/internal/storage/store"
)

// ErrLost means that another owner has claimed the fence.
var ErrLost = errors.New("another instance has taken over")

// Fence is every change that an owner makes to what others read. Each can be repeated. Once another owner has
// claimed the fence, each either fails with ErrLost or is one that the new owner makes too. It is safe
// for concurrent use.
type Fence interface {
	// Write creates or replaces a document. Readers see all of the old one or all of the new.
	Write(name string, document []byte) error
	// Raise creates a flag, which tells readers that the files beside it may be used.
	Raise(flag string, content []byte) error
	// Delete removes a flag, a document or a folder. One that is absent is no error.
	Delete(name string) error
	// Place gives a staged segment its final name. A segment that is in neither place is no error, since
	// the listing of its hour will show that.
	Place(staged, name string) error
	// Replace puts the files of a work folder in place of a folder's, and then raises a flag among them. It
	// returns fs.ErrNotExist if there is no work folder.
	Replace(folder, work, flag string) error
}

// Claim fences every earlier owner that claimed dir. Read what they share only after it returns.
func Claim(s store.Store, dir string) (Fence, error) { return claimRenames(s, dir) }
