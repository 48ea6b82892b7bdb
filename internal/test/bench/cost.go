package main

import "time"

const mebibyte = 1 << 20

// usage is what a process tree has taken, and the broker meanwhile.
type usage struct {
	cpu, broker, wall time.Duration
	peak              uint64 // Resident bytes.
}

// since leaves the peak as it is: memory taken at start-up is still held.
func (u usage) since(earlier usage) usage {
	return usage{cpu: u.cpu - earlier.cpu, broker: u.broker - earlier.broker, wall: u.wall - earlier.wall, peak: u.peak}
}

// cost is one contender's run.
type cost struct {
	usage
	startUp usage // Zero if usage includes it.
	records int64 // Those that it read.
	stored  int64 // The bytes that it wrote.
}

func (c cost) microseconds() float64 { return float64(c.cpu.Microseconds()) / float64(c.records) }
func (c cost) brokerMicroseconds() float64 {
	return float64(c.broker.Microseconds()) / float64(c.records)
}
func (c cost) perSecond() float64   { return float64(c.records) / c.wall.Seconds() }
func (c cost) peakMiB() float64     { return float64(c.peak) / mebibyte }
func (c cost) storedBytes() float64 { return float64(c.stored) / float64(c.records) }

func (c cost) startUpText() string {
	if c.startUp == (usage{}) {
		return "included"
	}
	return spread{c.startUp.cpu.Seconds()}.format(1)
}

// costs is a table of contenders that ran once.
type costs struct{ table }

func newCosts() *costs {
	return &costs{table{header: "contender | records read | CPU µs a record | CPU s | wall s | peak MiB | start-up CPU s"}}
}

func (t *costs) enter(name string, c cost) {
	t.add("%s | %s | %.2f | %.1f | %.1f | %.0f | %s",
		name, count(c.records), c.microseconds(), c.cpu.Seconds(), c.wall.Seconds(), c.peakMiB(), c.startUpText())
}
