package demo

import (
	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/traffic"
)

// scene is one hour of the fleet's life.
type scene struct {
	title string
	// faults last from the end of the previous scene's overrun to the end of the hour.
	faults []traffic.Fault
	// ends is the event that the hour should come to.
	ends event.Type
}

var scenes = []scene{
	{title: "A clean hour", ends: event.LoadSucceeded},
	{
		title:  "An hour that loses about 3% of its records on the way to Kafka",
		faults: []traffic.Fault{{Kind: traffic.Loss, Percent: 3}},
		ends:   event.PartitionBad,
	},
}
