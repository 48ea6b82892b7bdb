package refine

import (
	"context"
	"errors"
	"sync"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

// suspects are the rows that may be duplicates. A row with no number and no id never is one, since a
// client may really send two equal requests in one second.
type suspects struct {
	count int64
	// senders is nil if the numbers were not read, or took too much memory. Then every numbered row is a suspect.
	senders senders
}

func (s *suspects) include(r *row) bool {
	n, numbered := r.number()
	if !numbered || s.senders == nil {
		return numbered || r.hasID()
	}
	numbers := s.senders[string(r.sender())]
	return numbers == nil || numbers.repeated.Contains(n)
}

// senders is keyed by host and process.
type senders map[string]*numbers

type numbers struct{ seen, repeated roaring64.Bitmap }

// senderBytes is roughly what a sender costs before its key and its numbers.
const senderBytes = 512

var errTooManyNumbers = errors.New("the sequence numbers outgrew their memory")

// findSuspects reads the hour for its numbers alone. Those of a sound hour take one bit each at most,
// and almost nothing once a stretch is complete.
func (r *run) findSuspects(ctx context.Context) (*suspects, error) {
	var mu sync.Mutex
	hour := senders{}
	var size uint64
	var rows int64
	err := r.eachFile(ctx, func(ctx context.Context, _, file int) error {
		found, read, err := r.numbersOf(ctx, file)
		if err != nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		rows += read
		for sender, more := range found {
			if hour[sender] == nil {
				hour[sender] = &numbers{}
				size += senderBytes + uint64(len(sender))
			} else {
				size -= hour[sender].size()
			}
			hour[sender].merge(more)
			size += hour[sender].size()
		}
		if size > r.numberBytes {
			return errTooManyNumbers
		}
		return nil
	})
	if errors.Is(err, errTooManyNumbers) {
		return &suspects{count: r.records}, nil
	} else if err != nil {
		return nil, err
	}

	s := &suspects{count: rows, senders: hour}
	for _, n := range hour {
		s.count -= int64(n.seen.GetCardinality() - n.repeated.GetCardinality())
		n.seen = roaring64.Bitmap{}
	}
	return s, nil
}

// numbersOf counts only the rows that have a number or an id.
func (r *run) numbersOf(ctx context.Context, file int) (found senders, rows int64, err error) {
	found = senders{}
	err = r.eachRow(ctx, file, func(row *row) error {
		n, numbered := row.number()
		if numbered || row.hasID() {
			rows++
		}
		if !numbered {
			return nil
		}
		sender := row.sender()
		own := found[string(sender)]
		if own == nil {
			if uint64(len(found)*senderBytes) > r.numberBytes/uint64(r.workers) {
				return errTooManyNumbers
			}
			own = &numbers{}
			found[string(sender)] = own
		}
		if !own.seen.CheckedAdd(n) {
			own.repeated.Add(n)
		}
		return nil
	})
	return found, rows, err
}

func (n *numbers) merge(more *numbers) {
	n.repeated.Or(&more.repeated)
	n.repeated.Or(roaring64.And(&n.seen, &more.seen))
	n.seen.Or(&more.seen)
	n.seen.RunOptimize()
}

func (n *numbers) size() uint64 { return n.seen.GetSizeInBytes() + n.repeated.GetSizeInBytes() }
