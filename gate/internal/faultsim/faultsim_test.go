package main

import (
	"strings"
	"testing"
)

func TestTheGuaranteesHold(t *testing.T) {
	var out strings.Builder
	sum := runSeeds(options{first: 1, seeds: 100, workers: 2}, &out)
	if sum.failed > 0 {
		t.Fatal(out.String())
	}
	if sum.good == 0 || sum.bad == 0 {
		t.Errorf("there were %d good and %d bad revisions, want some of each", sum.good, sum.bad)
	}
}

func TestASeedAlwaysPlaysTheSame(t *testing.T) {
	for seed := range uint64(10) {
		var first, second strings.Builder
		runSeeds(options{first: seed, seeds: 1, workers: 1, verbose: true}, &first)
		runSeeds(options{first: seed, seeds: 1, workers: 1, verbose: true}, &second)
		if first.String() != second.String() {
			t.Fatalf("one run of seed %d gave\n%s\nand another\n%s", seed, &first, &second)
		}
	}
}

func BenchmarkSeed(b *testing.B) {
	for seed := uint64(1); b.Loop(); seed++ {
		_ = newWorld(seed).play()
	}
}
