package refine

import (
	"context"
	"slices"

	"github.com/hourgate/hourgate/event"
)

// duplicateTest is asked once about each row, from any goroutine. Of equal rows it lets one through.
type duplicateTest func(*row) (bool, error)

// findDuplicates takes the cheapest way that the hour allows. Equal rows have equal numbers, so only a
// row whose number repeats, or that has only an id, is a suspect and needs a fingerprint.
func (r *run) findDuplicates(ctx context.Context) (duplicateTest, error) {
	if !r.mayHoldDuplicates() {
		return func(*row) (bool, error) { return false, nil }, nil
	}
	// Hashing every row costs less than a read for the numbers. Foreign files have no sure count.
	suspects := &suspects{count: r.records}
	if r.records > r.fingerprints && r.Fields.Sequence != "" || hasForeignFiles(r.Manifest) {
		var err error
		if suspects, err = r.findSuspects(ctx); err != nil {
			return nil, err
		}
	}
	if suspects.count > r.fingerprints {
		return r.compareOnDisk(ctx, suspects)
	}
	return compareInMemory(suspects), nil
}

// mayHoldDuplicates is false if the source's fields or the hour's statistics rule them out. The
// statistics know nothing of ids.
func (r *run) mayHoldDuplicates() bool {
	hasIDs := r.Fields.ID != ""
	if r.Fields.Sequence == "" {
		return hasIDs
	}
	return !r.numbersAreUnique() || hasIDs && r.Manifest.Stats.CountNullSequence > 0
}

// numbersAreUnique believes the manifest only if its statistics took in every record. Where they
// reached a limit a check has failed, even if an operator then accepted the hour. They say nothing of what
// another importer wrote twice.
func (r *run) numbersAreUnique() bool {
	s := &r.Manifest.Stats
	failed := slices.ContainsFunc(r.Manifest.Checks, func(c event.Check) bool { return c.Status == event.Fail })
	whole := s.Verdict == event.Good && !failed && s.CountActual == r.records && !hasForeignFiles(r.Manifest)
	return whole && s.CountDuplicate == s.CountNullSequence // count_duplicate counts a row with no number as a duplicate.
}

func compareInMemory(suspects *suspects) duplicateTest {
	seen := newFingerprintSet(suspects.count)
	return func(row *row) (again bool, _ error) {
		if suspects.include(row) {
			again, _ = seen.add(row.fingerprint())
		}
		return again, nil
	}
}
