package wire

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"github.com/hourgate/hourgate/internal/store"
)

// Load reads a JSON document from storage. It returns nil if there is none.
func Load[T any](s store.Store, name string) (*T, error) {
	data, err := store.ReadFile(s, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	document := new(T)
	if err := json.Unmarshal(data, document); err != nil {
		return nil, fmt.Errorf("read %s: %w", s.URL(name), err)
	}
	return document, nil
}

// Marshal spells a document that people may read too.
func Marshal(document any) []byte {
	data, err := json.MarshalIndent(document, "", " ")
	if err != nil {
		panic(fmt.Sprintf("%T cannot be stored: %v", document, err))
	}
	return append(data, '\n')
}
