package store

import (
	"fmt"
	"io/fs"
	"path"
)

// Resolve joins a name to the root, and refuses one that could lead out of it.
func Resolve(root, name string) (string, error) {
	if !fs.ValidPath(name) {
		return "", fmt.Errorf("name %q is not a clean path inside the storage root: %w", name, fs.ErrInvalid)
	}
	return path.Join(root, name), nil
}

// ResolveBelow is Resolve for calls that must never move or delete the root itself.
func ResolveBelow(root, name string) (string, error) {
	if name == "." {
		return "", fmt.Errorf("the storage root cannot be moved or deleted: %w", fs.ErrInvalid)
	}
	return Resolve(root, name)
}
