package store

import "errors"

// ErrChanged means that an object was not at the version that a conditional write expected.
var ErrChanged = errors.New("the object has changed")

// Bucket is a Store that cannot rename. A folder is only the beginning that some keys share: MkdirAll does
// nothing, Stat finds only files and the root, and an empty folder does not exist. A file appears whole when
// its Writer is closed.
//
// Any request that has timed out may still take effect later, which package fence allows for.
type Bucket interface {
	Store
	// Overwrite is Create for a name that may be taken.
	Overwrite(name string) (Writer, error)
	// Get returns a small object with its version, and Head only the version.
	Get(name string) ([]byte, Version, error)
	Head(name string) (Version, error)
	// PutIf replaces an object only if it has this ETag, or with "" only if it is absent. Otherwise it
	// returns ErrChanged. It stores the epoch beside the data.
	PutIf(name string, data []byte, etag string, epoch int64) (Version, error)
	// Copy returns fs.ErrNotExist if there is no object to copy.
	Copy(from, to string) error
	// Delete removes one object. One that is absent is no error.
	Delete(name string) error
	// Tree returns the size of every object below a folder, by its name relative to that folder.
	Tree(dir string) (map[string]int64, error)

	// Begin uploads an object, which appears only at Complete. That can happen only once, and not after Abort.
	Begin(name string, data []byte) (Upload, error)
	Complete(Upload) error
	Abort(Upload) error
	// Unfinished returns the uploads below a folder that are neither completed nor aborted.
	Unfinished(dir string) ([]Upload, error)
}

// Version identifies one state of an object. Two states with the same bytes may have the same ETag.
type Version struct {
	ETag string
	// Epoch is that of the PutIf that wrote it, or 0.
	Epoch int64
}

// Upload is a multipart upload.
type Upload struct {
	Name string `json:"name"`
	ID   string `json:"id"`
	// Parts has the ETag of each part, and Mark tells the object that it makes from any other. Abort needs neither.
	Parts []string `json:"-"`
	Mark  string   `json:"-"`
}
