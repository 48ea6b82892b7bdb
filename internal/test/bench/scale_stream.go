package main

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"time"

	"github.com/hourgate/hourgate/internal/hour"
)

// A flood fills this hour of its stream.
const floodHour = 1

// firstHour is the hour in which every stream begins.
var firstHour = hour.Of(time.Now()) - 30

// stream is one case's input: steady hosts, for some hours and 20 minutes.
type stream struct {
	name           string
	hours, records int
	// holdBack keeps partition 0 unreadable until the others are committed.
	holdBack bool
	// flood is how many records wild makes, and reach how many earlier hours they fall in.
	flood int
	reach hour.Hour
	wild  func(random *rand.Rand, n int, now int64) []byte
}

func record(host string, sequence uint64, second int64) []byte {
	return fmt.Appendf(nil, `{"hostname":%q,"sequence":%d,"dt":%q,"uri_path":"/"}`, host, sequence, time.Unix(second, 0).UTC().Format(time.RFC3339))
}

func hostName(n int) string { return fmt.Sprintf("cp%d", n%usualHosts) }

// wildName is dated years back, years ahead or within the last six days, in turn.
func wildName(random *rand.Rand, n int, now int64) []byte {
	const day, year = 24 * 3600, 365 * 24 * 3600
	shifts := [...]int64{-year - random.Int64N(30*year), year + random.Int64N(30*year), -random.Int64N(6 * day)}
	return record(fmt.Sprintf("junk-%d", n), random.Uint64(), now+shifts[n%len(shifts)])
}

// wildNumber has a real host's name and the right time.
func wildNumber(random *rand.Rand, n int, now int64) []byte {
	return record(hostName(n), random.Uint64(), now)
}

func (s stream) messages() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		random, seconds, flooded := rand.New(rand.NewPCG(1, 1)), int64(s.hours)*3600+1200, 0
		for n := range s.records {
			now := firstHour.Start() + int64(n)*seconds/int64(s.records)
			if !yield(record(hostName(n), uint64(n/usualHosts), now)) {
				return
			}
			// The flood keeps five minutes from the hour's ends, so that it belongs to that hour alone.
			due := min(s.flood, int(now-(firstHour+floodHour).Start()-300)*s.flood/3000)
			for ; flooded < due; flooded++ {
				if !yield(s.wild(random, flooded, now)) {
					return
				}
			}
		}
	}
}
