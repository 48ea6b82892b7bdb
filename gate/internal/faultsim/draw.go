package main

import (
	"math/rand/v2"
	"time"
)

// Times in the fleet and the oracle are Unix seconds.
const (
	minute = int64(60)
	hours  = 60 * minute
	days   = 24 * hours
)

func seconds(d time.Duration) int64 { return int64(d / time.Second) }

// dice is one stream of a seed's choices. Each part of the simulation has its own, so that a change
// in one part leaves the others' choices as they were.
type dice struct{ *rand.Rand }

func newDice(seed, stream uint64) dice { return dice{rand.New(rand.NewPCG(seed, stream))} }

func (d dice) percent(chance int) bool { return d.IntN(100) < chance }

// between includes both ends.
func (d dice) between(least, most int64) int64 { return least + d.Int64N(most-least+1) }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// period is from one second up to another, which it leaves out.
type period struct{ from, to int64 }

func (p period) has(second int64) bool { return p.from <= second && second < p.to }

func (p period) String() string { return "from " + clock(p.from) + " to " + clock(p.to) }

func clock(second int64) string { return time.Unix(second, 0).UTC().Format("02T15:04:05") }
