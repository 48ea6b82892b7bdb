package wire

import "time"

// TakeOver is written once, when hourgate takes a followed source over from its importer.
type TakeOver struct {
	V1
	At       time.Time `json:"at"`
	Importer string    `json:"importer"`
	// From has, for each partition that the importer knew, the first offset that it did not land.
	From []Cursor `json:"from"`
}

// FromOf returns the first position of a partition that is hourgate's to land.
func (t *TakeOver) FromOf(p Partition) Position { return positionOf(t.From, p) }

// ImporterOffset is how far another importer has come in a partition.
type ImporterOffset struct {
	// Offset is the first that it has not landed, or -1 if it has committed none.
	Offset int64 `json:"offset"`
	// Lag is how many offsets of the log lie from there on.
	Lag int64 `json:"lag"`
}
