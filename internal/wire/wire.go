// Package wire defines the versioned documents that the consumer, the gate and the loaders exchange through
// Kafka and storage.
package wire

import (
	"encoding/json"
	"errors"
	"fmt"
)

// ErrVersion means that a later hourgate wrote the document.
var ErrVersion = errors.New("which this hourgate cannot read: upgrade it")

// V1 gives a stored document its version. Each document embeds V1 or V2, is written with that version,
// and is read from it or any earlier one. Raise a document's version only when an earlier release would
// misread it, since that release then refuses it.
type V1 struct {
	Version version[one] `json:"version"`
}

// V2 is for a document that has changed once.
type V2 struct {
	Version version[two] `json:"version"`
}

type (
	one struct{}
	two struct{}
)

func (one) number() int { return 1 }
func (two) number() int { return 2 }

type version[Latest interface{ number() int }] struct{}

func (version[Latest]) MarshalJSON() ([]byte, error) {
	var latest Latest
	return json.Marshal(latest.number())
}

func (*version[Latest]) UnmarshalJSON(data []byte) error {
	var latest Latest
	var got int
	if err := json.Unmarshal(data, &got); err != nil || got < 1 || got > latest.number() {
		return fmt.Errorf("format version %.20s, %w", data, ErrVersion)
	}
	return nil
}

// Marshal encodes a document as indented JSON, since people may read it too.
func Marshal(document any) []byte {
	data, err := json.MarshalIndent(document, "", " ")
	if err != nil {
		panic(fmt.Sprintf("%T cannot be stored: %v", document, err))
	}
	return append(data, '\n')
}
