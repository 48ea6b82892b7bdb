package mock

import (
	"fmt"
	"hash/crc32"
	"path"
	"strconv"
	"time"

	"github.com/hourgate/hourgate/internal/record/tally"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

// Partition is a log and its consumer, which drives a Tally as the real worker does.
type Partition struct {
	wire.Partition
	// Budget is the most offsets that one fetch reads; 0 is no limit.
	Budget int
	// Paused freezes the consumer. Unreachable fails its fetches, and the gate's question for the ends.
	Paused, Unreachable bool

	deployment *Deployment
	log        []entry // From committed.Offset on.
	read       int     // How many of those are in the tally.
	committed  wire.Position
	time       int64 // At the last commit.
	imported   int64 // The followed importer's offset.

	tally      *tally.Tally
	segments   [][]byte // The open ones' lines, by slot.
	size       int64
	idleSince  time.Time
	reportedAt time.Time
}

type entry struct {
	value  []byte
	sent   time.Time
	marker bool
}

// Append adds a message with its Kafka timestamp. It keeps value until that is committed.
func (p *Partition) Append(value []byte, sent time.Time) {
	p.log = append(p.log, entry{value: value, sent: sent})
}

// AppendMarker adds an offset that yields no message: a transaction marker or an aborted record.
func (p *Partition) AppendMarker() { p.log = append(p.log, entry{marker: true}) }

// Import has the followed importer land all but the last few offsets.
func (p *Partition) Import(but int64) { p.imported = p.end() - but }

// Lag is how many offsets are unread.
func (p *Partition) Lag() int { return len(p.log) - p.read }

// Restart replaces the consumer with one that starts from the last commit.
func (p *Partition) Restart() {
	p.tally, p.read, p.segments, p.size = tally.New(p.deployment.settings.Source, p.time, p.deployment.replay), 0, nil, 0
	p.idleSince, p.reportedAt = time.Time{}, time.Time{}
}

// Expire deletes the unread offsets, as retention does, and has the consumer notice.
func (p *Partition) Expire() {
	now := p.deployment.Now
	p.commit(now)
	c := p.tally.Commit(now)
	c.Break = fmt.Sprintf("offsets %d to %d of %s were deleted before they were read", p.next(), p.end()-1, p.Label())
	p.read = len(p.log)
	p.send(c)
	p.Restart()
}

func (p *Partition) next() int64 { return p.committed.Offset + int64(p.read) }
func (p *Partition) end() int64  { return p.committed.Offset + int64(len(p.log)) }

func (p *Partition) step(now time.Time) {
	if p.Unreachable {
		p.idleSince = time.Time{}
	}
	if p.Paused || p.Unreachable {
		return
	}
	if p.land(now) > 0 || p.Lag() > 0 {
		p.idleSince = time.Time{}
	}
	if p.idleSince.IsZero() && p.Lag() == 0 {
		p.idleSince = now
	}
	s := &p.deployment.settings
	onlyMarkers := p.tally.Empty() && p.idle(now) >= s.Source.Readiness.IdleAfter
	if p.tally.Due(p.size, now) || onlyMarkers || p.deployment.replay && p.Lag() == 0 {
		p.commit(now)
	}
	p.report(now)
}

func (p *Partition) land(now time.Time) (landed int) {
	fetched := p.Lag()
	if p.Budget > 0 {
		fetched = min(fetched, p.Budget)
	}
	if fetched > 0 && p.tally.Time(now) == 0 {
		p.findTime(p.log[p.read:p.read+fetched], now)
	}
	for range fetched {
		if e := p.log[p.read]; !e.marker {
			if p.tally.Full() {
				p.commit(now)
			}
			slot := p.tally.Add(e.value, p.next(), e.sent, now).Slot
			if slot == len(p.segments) {
				p.segments = append(p.segments, nil)
			}
			p.segments[slot] = append(append(p.segments[slot], e.value...), '\n')
			p.size += int64(len(e.value))
			landed++
		}
		p.read++
	}
	return landed
}

// findTime gives a new partition a time by which to place messages that have none of their own.
func (p *Partition) findTime(fetched []entry, now time.Time) {
	var second int64
	for i := 0; i < len(fetched) && second == 0; i++ {
		second = p.tally.TimeOf(fetched[i].value, now)
	}
	for i := 0; i < len(p.deployment.Partitions) && second == 0; i++ {
		second = p.deployment.Partitions[i].tally.Time(now)
	}
	p.tally.Assume(second)
}

func (p *Partition) idle(now time.Time) time.Duration {
	if p.idleSince.IsZero() {
		return 0
	}
	return now.Sub(p.idleSince)
}

func (p *Partition) commit(now time.Time) {
	if p.read == 0 {
		return
	}
	c := p.tally.Commit(now)
	var records int64
	for _, s := range c.Segments {
		records += s.File.Records
	}
	name := layout.SegmentName{Topic: p.Topic, Partition: p.Number, From: p.committed.Offset}
	for slot := range c.Segments {
		f := &c.Segments[slot].File
		f.Offsets.Partition, f.Offsets.From, f.Offsets.To, f.Offsets.CommitRecords = p.Partition, p.committed.Offset, p.next(), records
		if c.Segments[slot].Followed = p.deployment.settings.Source.Follow != nil; c.Segments[slot].Followed {
			continue
		}
		lines := p.segments[slot]
		f.Name, f.Bytes = path.Join(p.deployment.Names.Staging(), name.With(strconv.Itoa(slot), "gz")), int64(len(lines))
		f.Checksum = fmt.Sprintf("crc32c:%08x", crc32.Checksum(lines, crc32.MakeTable(crc32.Castagnoli)))
		if err := store.WriteFile(p.deployment.Store, f.Name, lines); err != nil {
			panic(err) // Storage in memory fails only if the name is taken.
		}
	}
	p.send(c)
}

func (p *Partition) send(c *wire.Commit) {
	c.Partition, c.From, c.To = p.Partition, p.committed, wire.Position{Offset: p.next()}
	if p.Lag() == 0 {
		p.log = p.log[:0]
	} else {
		p.log = p.log[p.read:]
	}
	p.committed, p.time, p.read, p.segments, p.size = c.To, c.Time, 0, nil, 0
	p.deployment.Kafka.Send(&wire.Message{Commit: c})
}

func (p *Partition) report(now time.Time) {
	every := min(5*time.Second, p.deployment.settings.Source.Readiness.IdleAfter/4)
	if p.tally.Urgent() {
		every = min(every, time.Second)
	}
	if now.Sub(p.reportedAt) < every {
		return
	}
	p.reportedAt = now
	r := p.tally.Report(now)
	r.Partition, r.From, r.Next, r.End, r.Idle = p.Partition, p.committed, p.next(), p.end(), p.idle(now)
	p.deployment.Kafka.Send(&wire.Message{Report: r})
}
