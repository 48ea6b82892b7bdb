package stats

import "iter"

// Minute describes the numbered rows of one host and process id whose times fall in one minute.
type Minute struct {
	Process string
	// From and To are the Unix seconds of the earliest and the latest.
	From, To int64
	// Count is how many distinct numbers there are, from Lowest to Highest.
	Lowest, Highest uint64
	Count           int64
}

// Minutes yields a host's minutes, in order of process id and then of time.
func (s *Sets) Minutes(host string) iter.Seq[Minute] {
	return func(yield func(Minute) bool) {
		for _, series := range s.hosts[host] {
			for _, m := range series.minutes {
				if !yield(Minute{Process: series.process, From: m.first, To: m.last, Lowest: m.numbers.min(), Highest: m.numbers.max(), Count: m.numbers.count()}) {
					return
				}
			}
		}
	}
}
