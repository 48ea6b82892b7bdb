package demo

import (
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/record/traffic"
)

// scene is one hour of the fleet's life. Its times count from the hour's start.
type scene struct {
	title       string
	fault       traffic.Fault
	from, until time.Duration
	steps       []step
}

// closed is more than max_wait after the hour's end, so the gate has stopped waiting for gaps to fill.
const closed = time.Hour + overrun

var scenes = []scene{
	{
		title: "A clean hour",
		steps: []step{sendUntil(closed), await(event.LoadSucceeded), status(0)},
	},
	{
		title: "A host restarts, and numbers its records from 0 again: no alarm",
		fault: traffic.Fault{Kind: traffic.Restart, Host: 4}, from: 25 * time.Minute,
		steps: []step{sendUntil(closed), await(event.LoadSucceeded), classicView},
	},
	{
		title: "A host stalls four minutes before the hour ends: it is waited for",
		fault: traffic.Fault{Kind: traffic.Stall, Host: 7}, from: 56 * time.Minute, until: 65 * time.Minute,
		steps: []step{
			sendUntil(62 * time.Minute), awaitHost(7), status(0),
			say("The host catches up."), sendUntil(closed), await(event.LoadSucceeded),
		},
	},
	{
		title: "About 3% of the records are lost on the way to Kafka: the hour is bad, and is not loaded",
		fault: traffic.Fault{Kind: traffic.Loss, Percent: 5}, from: 20 * time.Minute, until: 56 * time.Minute,
		steps: []step{sendUntil(closed), await(event.PartitionBad), status(3)},
	},
	{
		title: "Some records come an hour late: the hour is bad, then heals",
		fault: traffic.Fault{Kind: traffic.Late, Percent: 15, Delay: time.Hour}, from: 20 * time.Minute, until: 40 * time.Minute,
		steps: []step{
			sendUntil(closed), await(event.PartitionBad),
			say("The late records arrive."), sendUntil(105 * time.Minute), await(event.LoadSucceeded, event.PartitionBad),
		},
	},
	{
		title: "Traffic falls by 60% against last week, with no gap in the numbers",
		fault: traffic.Fault{Kind: traffic.Fall, Percent: 60}, until: time.Hour,
		steps: []step{importLastWeek, sendUntil(closed), await(event.PartitionBad)},
	},
}
