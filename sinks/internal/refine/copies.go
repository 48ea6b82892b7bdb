package refine

import (
	"context"
	"encoding/binary"
	"errors"

	"github.com/zeebo/xxh3"
)

// Nearly every duplicate is a copy, byte for byte, and hashing a record's bytes takes a fraction of the
// time that its fingerprint does. So refine first assumes that all of an hour's duplicates are exact copies,
// and starts again with fingerprints if they are not.

// errNotACopy says that two records share a number or an id, but not their bytes. Only their
// fingerprints can tell whether they are equal.
var errNotACopy = errors.New("a number or an id repeats in a record that is no copy")

// expectsOnlyCopies is true if memory holds the hour, and no host is known to have used its numbers twice.
func (r *run) expectsOnlyCopies() bool {
	return r.mayHoldDuplicates() && r.records <= r.fingerprints && !hasForeignFiles(r.Manifest) && r.Manifest.Stats.CountRestarts == 0
}

// writeWithoutCopies leaves the folder empty if it returns errNotACopy.
func (r *run) writeWithoutCopies(ctx context.Context) (Result, error) {
	seen := newFingerprintSet(r.records)
	result, err := r.write(ctx, func(row *row) (bool, error) {
		identity, ok := row.identity()
		if !ok {
			return false, nil
		}
		again, sameLow := seen.add(fingerprint{Lo: identity, Hi: xxh3.Hash(row.picker.Record())})
		if sameLow {
			return false, errNotACopy
		}
		return again, nil
	})
	if errors.Is(err, errNotACopy) {
		r.parts.Store(0)
		if err := errors.Join(r.Store.RemoveAll(r.Dir), r.Store.MkdirAll(r.Dir)); err != nil {
			return Result{}, err
		}
	}
	return result, err
}

// identity is a hash of the row's number or, failing that, of its id.
func (r *row) identity() (uint64, bool) {
	if n, numbered := r.number(); numbered {
		r.key = binary.LittleEndian.AppendUint64(r.sender(), n)
		return xxh3.Hash(r.key), true
	}
	return xxh3.Hash(r.text(r.id)), r.hasID()
}
