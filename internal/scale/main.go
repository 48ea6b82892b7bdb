// Command scale runs the daemon on backlogs and floods, and fails unless its time and memory stay in
// bounds and every record is accounted for. docs/performance.md has the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"
)

var (
	brokers = flag.String("brokers", os.Getenv("HOURGATE_TEST_KAFKA"), "Kafka's addresses, joined by commas")
	binary  = flag.String("binary", "bin/hourgate", "the daemon")
	records = flag.Int("records", 500_000, "the smaller backlog; the larger has ten times as many")
	names   = flag.Int("names", 1_000_000, "how many made-up host names a flood has")
	only    = flag.String("only", "", "run only the cases whose names contain this")
	timeout = flag.Duration("timeout", 15*time.Minute, "for each case")
)

const memoryLimit = 1e9

func main() {
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := runAll(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "scale:", err)
		os.Exit(1)
	}
}

func runAll(ctx context.Context) (failed error) {
	if *brokers == "" {
		return errors.New("no Kafka: use `make scale`, or give -brokers")
	}
	if *records < 100_000 || *names < 100_000 {
		return errors.New("-records and -names must be at least 100000")
	}
	results := map[string]result{}
	fmt.Println("| case | records | CPU s | wall s | peak MiB | files | good hours | bad hours | accounted for |")
	fmt.Println("| --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: | --- |")
	for _, s := range []stream{
		{name: "backlog", hours: 24, records: *records},
		{name: "backlog × 10", hours: 24, records: 10 * *records},
		{name: "held back", hours: 24, records: *records, holdBack: true},
		{name: "held back × 10", hours: 24, records: 10 * *records, holdBack: true},
		{name: "wild names", hours: 6, records: *records, flood: *names, wild: wildName, reach: 6 * 24},
		{name: "wild numbers", hours: 6, records: *records, flood: *names, wild: wildNumber},
	} {
		if !strings.Contains(s.name, *only) {
			continue
		}
		r, err := run(ctx, s)
		if err != nil {
			return errors.Join(failed, fmt.Errorf("%s: %w", s.name, err))
		}
		fmt.Printf("| %s | %d | %.1f | %.0f | %d | %d | %d | %d | %t |\n",
			s.name, r.sent.lines, r.cpu.Seconds(), r.wall.Seconds(), r.peak>>20, r.files, r.good, r.bad, r.sent == r.found)
		results[s.name] = r
		for _, fault := range r.faults(results[strings.TrimSuffix(s.name, " × 10")]) {
			failed = errors.Join(failed, fmt.Errorf("%s: %s", s.name, fault))
		}
	}
	if len(results) == 0 {
		return fmt.Errorf("no case is named %q", *only)
	}
	return failed
}

type result struct {
	cpu, wall        time.Duration
	peak             uint64
	files, good, bad int
	sent, found      digest
	wrongVerdicts    []string
}

// faults compares with the same case at a tenth of the size, if that was run.
func (r result) faults(small result) []string {
	faults := r.wrongVerdicts
	expect := func(holds bool, format string, args ...any) {
		if !holds {
			faults = append(faults, fmt.Sprintf(format, args...))
		}
	}
	expect(r.sent == r.found, "the topic holds %+v, but the files %+v", r.sent, r.found)
	expect(r.peak < memoryLimit, "it took %d MiB", r.peak>>20)
	expect(r.files < r.sent.lines/20, "it made %d files", r.files)
	if small.peak > 0 {
		expect(r.cpu < 15*small.cpu, "CPU time grew from %s to %s", small.cpu, r.cpu)
		expect(r.peak < 2*small.peak, "memory grew from %d to %d MiB", small.peak>>20, r.peak>>20)
	}
	return faults
}
