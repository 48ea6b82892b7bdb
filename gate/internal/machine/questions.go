package machine

import (
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/gate/internal/check"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
)

// asked holds the questions since the Machine's last decision, whose answers are therefore still true.
type asked struct {
	ends, importer bool
	expired        *AskExpired
	latest         map[hour.Hour]*AskLatest
	gaps           *AskGaps
	measurement    *AskMeasurement
}

// AskEnds asks the brokers for the partitions of some topics, and where each ends now.
type AskEnds struct{ Topics []string }

// TakeEnds answers AskEnds. A failure holds hours open.
func (m *Machine) TakeEnds(ends []wire.Cursor, err error, now time.Time) {
	m.Partitions.takeEnds(ends, err, now)
	m.asked.ends, m.asked.gaps = true, nil
}

// AskImporter asks how far the followed importer has come in each partition.
type AskImporter struct{}

// TakeImporter answers AskImporter.
func (m *Machine) TakeImporter(offsets map[wire.Partition]wire.ImporterOffset, err error, now time.Time) {
	m.importer.offsets, m.importer.err, m.importer.askedAt, m.asked.importer = offsets, err, now, true
}

// AskExpired asks for the ready hours from First to Last, oldest first.
type AskExpired struct {
	First, Last hour.Hour
	Answer      []hour.Hour
}

// AskLatest asks for an hour's latest revision.
type AskLatest struct {
	Hour hour.Hour
	// Answer is nil if the hour has had none. If the stored manifest is missing or damaged, it is a stand-in.
	Answer *wire.Manifest
	// Reloads is also wanted, with WantsReloads: how many revisions added records to the hour while it was good.
	WantsReloads bool
	Reloads      int
}

// latest returns an hour's latest revision, or else the question that gets it.
func (m *Machine) latest(h hour.Hour) (*wire.Manifest, Action) {
	if ask := m.asked.latest[h]; ask != nil {
		return ask.Answer, nil
	} else if m.asked.latest == nil {
		m.asked.latest = map[hour.Hour]*AskLatest{}
	}
	m.asked.latest[h] = &AskLatest{Hour: h, WantsReloads: m.Hours.Unpublished(h).isUnscheduled()}
	return nil, m.asked.latest[h]
}

// AskGaps asks which numbers an open hour still waits for at a time of the source.
type AskGaps struct {
	Hour       hour.Hour
	SourceTime int64
	Answer     Gaps
}

// Gaps is the numbers that are missing from an hour, or from the first half of its grace.
type Gaps struct {
	// Count is how many there are, and Tolerated how many there may be without a wait.
	Count, Tolerated int64
	// Until is the source's time at which the last of them is given up.
	Until int64
	Hosts []wire.HostCount
}

// AskMeasurement asks for all that a new revision of an hour needs.
type AskMeasurement struct {
	Hour hour.Hour
	// Previous lists the files that are published, or is nil.
	Previous *wire.Manifest
	// Recheck has every file read and compared with its checksum.
	Recheck bool
	// EndsInput says that no record will ever follow the hour's, so that silence at its end is no outage.
	EndsInput bool
	Answer    *Measurement
}

// Measurement is what an hour's statistics, and those around it, say about it.
type Measurement struct {
	Figures
	Totals   event.Stats
	Findings wire.Findings
	// Gaps counts all that were ever waited for.
	Gaps      Gaps
	Baselines check.Baselines
	// Path is the hour's folder as users know it, and ImporterFiles what a followed importer has put there.
	Path          string
	ImporterFiles []wire.File
	// Rebuilt says that the statistics were counted again from the files.
	Rebuilt bool
}

// measure returns an hour's measurement, or else the question that gets it.
func (m *Machine) measure(h hour.Hour, previous *wire.Manifest, recheck bool) (*Measurement, Action) {
	if ask := m.asked.measurement; ask != nil && ask.Hour == h {
		return ask.Answer, nil
	}
	last := m.Policy.lastHour(m)
	m.asked.measurement = &AskMeasurement{Hour: h, Previous: previous, Recheck: recheck, EndsInput: last != nil && h >= *last}
	return nil, m.asked.measurement
}

// Hold takes the place of an answer to AskGaps or AskMeasurement while statistics are being rebuilt. Other hours go on.
func (m *Machine) Hold(h hour.Hour) { m.held[h], m.asked.gaps, m.asked.measurement = true, nil, nil }

// Release has the held hours tried again, when a rebuild has ended.
func (m *Machine) Release() { m.held, m.asked = map[hour.Hour]bool{}, asked{} }
