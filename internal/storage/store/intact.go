package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"github.com/hourgate/hourgate/internal/wire"
)

// LoadIntact is Load for a document that can be done without, or written again. It returns nil if that is
// missing or damaged. JSON with no version counts as damaged, and a later version is an error.
func LoadIntact[T any](s Store, name string) (document *T, damaged bool, err error) {
	data, err := ReadFile(s, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, false, nil
	} else if err != nil {
		return nil, false, err
	}
	document = new(T)
	var header struct{ Version int }
	switch err := json.Unmarshal(data, document); {
	case errors.Is(err, wire.ErrVersion):
		return nil, false, fmt.Errorf("read %s: %w", s.URL(name), err)
	case err == nil && json.Unmarshal(data, &header) == nil && header.Version > 0:
		return document, false, nil
	}
	return nil, true, nil
}
