// Package wire holds the versioned formats in which the roles meet, in Kafka and in storage.
package wire

import (
	"encoding/json"
	"errors"
	"fmt"
)

// Version is the version of every format in this package.
const Version = 1

// ErrVersion means that a later hourgate wrote the document.
var ErrVersion = errors.New("which this hourgate cannot read: upgrade it")

// Versioned is embedded in each stored document. It always writes Version, and reads no other.
type Versioned struct {
	Version version `json:"version"`
}

type version struct{}

func (version) MarshalJSON() ([]byte, error) { return json.Marshal(Version) }

func (*version) UnmarshalJSON(data []byte) error {
	var got int
	if err := json.Unmarshal(data, &got); err != nil || got != Version {
		return fmt.Errorf("format version %.20s, %w", data, ErrVersion)
	}
	return nil
}

// Marshal spells a document that people may read too.
func Marshal(document any) []byte {
	data, err := json.MarshalIndent(document, "", " ")
	if err != nil {
		panic(fmt.Sprintf("%T cannot be stored: %v", document, err))
	}
	return append(data, '\n')
}
