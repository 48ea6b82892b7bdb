// Package fence keeps an owner that was paused from changing storage after another has taken over.
// Kafka can fence a producer, but no file system, so each kind of storage needs a way of its own.
package fence

import (
	"errors"
	"time"

	"github.com/hourgate/hourgate/internal/storage/store"
)

// ErrLost means that another owner has claimed the fence.
var ErrLost = errors.New("another instance has taken over")

// ErrUnfinished means that a change is half made, and that only a new claim puts that right.
var ErrUnfinished = errors.New("a folder could not be put back or cleared away")

// Fence is every change that an owner makes to what others read. Each can be repeated. Once another owner has
// claimed the fence, each either fails with ErrLost or is one that the new owner makes too. It is safe
// for concurrent use.
type Fence interface {
	// Write creates or replaces a document. Readers see all of the old one or all of the new.
	Write(name string, document []byte) error
	// Decide is Write for the JSON object that records an owner's decisions. A new owner calls Seize before it reads
	// that, so that what it reads is the earlier owners' last word.
	Decide(journal string, entry []byte) error
	Seize(journal string) error

	// Raise creates a flag, which tells readers that the files beside it may be used. Lower removes one, if it is there.
	Raise(flag string, content []byte) error
	Lower(flag string) error
	// Mend raises again the flags that an earlier request to lower them took away, by arriving late. Call it
	// often: it does nothing if it has looked within the last interval. Content gives a flag's, and is nil if all are empty.
	Mend(interval time.Duration, content func(flag string) ([]byte, error)) error

	// Place gives staged segments their final names. A segment that is in neither place is no error, since
	// the listing of its hour will show that.
	Place(finalNames map[string]string) error
	// Replace puts the files of a work folder in place of a folder's, and then raises a flag among them. It
	// returns fs.ErrNotExist if there is no work folder.
	Replace(folder, work, flag string) error
	// Delete removes a file or a folder, and Clear whatever was begun in a folder. What is absent is no error.
	Delete(name string) error
	Clear(dir string) error
}

// Claim fences every earlier owner that claimed dir. Read what they share only after it returns.
func Claim(s store.Store, dir string) (Fence, error) {
	if bucket, is := s.(store.Bucket); is {
		return claimObjects(bucket, dir)
	}
	return claimRenames(s.(store.FileSystem), dir)
}
