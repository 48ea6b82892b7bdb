// Command bench measures the import's CPU time and memory beside a floor that parses nothing.
// docs/performance.md has the method.
package main

import (
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/kafka"
)

var (
	brokers  = flag.String("brokers", os.Getenv("HOURGATE_TEST_KAFKA"), "Kafka's addresses, joined by commas")
	records  = flag.Int("records", 1_000_000, "how many records to import")
	rounds   = flag.Int("rounds", 5, "how often to run each contender")
	profiles = flag.String("profiles", "", "a folder for each contender's CPU profile")
)

var compressions = []string{config.Gzip, config.Zstd}

func main() {
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	run := compare
	if os.Getenv(jobVariable) != "" {
		run = serve
	}
	err := run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func compare(ctx context.Context) (err error) {
	if *brokers == "" {
		return errors.New("no Kafka: use `make bench`, or give -brokers")
	}
	if *records < 1 || *rounds < 1 {
		return errors.New("-records and -rounds must be at least 1")
	}
	base := job{Brokers: strings.Split(*brokers, ","), Topic: "bench-" + strings.ToLower(rand.Text()[:8])}
	cluster, err := kafka.Connect(ctx, config.Kafka{Brokers: base.Brokers})
	if err != nil {
		return err
	}
	defer cluster.Close()
	defer func() { err = errors.Join(err, deleteTopics(context.WithoutCancel(ctx), cluster, base.Topic)) }()
	sent, err := fill(ctx, cluster, base.Topic, *records)
	if err != nil {
		return err
	}
	base.Records = sent.lines
	fmt.Printf("%d records of %d bytes on average, %d hosts, %d partitions; %d cores, %s\n",
		sent.lines, sent.bytes/sent.lines, hosts, partitions, runtime.NumCPU(), runtime.Version())

	// Taking turns spreads the machine's slow spells over all contenders.
	results := results{}
	for round := 1; round <= *rounds; round++ {
		for _, compression := range compressions {
			for _, c := range contenders {
				j := base
				j.entry = entry{Contender: c.name, Compression: compression}
				j.Name = fmt.Sprintf("%s.%s-%s-%d", j.Topic, c.name, compression, round)
				if *profiles != "" {
					j.Profile = filepath.Join(*profiles, c.name+"-"+compression+".pprof")
				}
				r, err := measure(ctx, j, sent)
				if err != nil {
					return fmt.Errorf("%s with %s: %w", c.name, compression, err)
				}
				fmt.Fprintf(os.Stderr, "round %d of %d: %s %s, %.2f µs a record\n", round, *rounds, compression, c.name, r.microseconds)
				results[j.entry] = append(results[j.entry], r)
			}
		}
	}
	return results.print(os.Stdout)
}
