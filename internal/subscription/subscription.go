// Package subscription picks the events that a subscriber asked for, in the same way on every route.
package subscription

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hourgate/hourgate/event"
)

const typePrefix = "hourgate."

var knownTypes = []event.Type{event.PartitionReady, event.PartitionGood, event.PartitionBad, event.LoadSucceeded, event.LoadFailed}

// Filter passes events by source and type. An empty list passes all.
type Filter struct {
	sources []string
	types   []event.Type
}

// NewFilter refuses a source that is not among the configured ones, and a type that does not exist.
func NewFilter(configured, sources, types []string) (Filter, error) {
	f := Filter{sources: sources}
	for _, name := range sources {
		if !slices.Contains(configured, name) {
			return Filter{}, fmt.Errorf("unknown source %.80q; the sources are %s", name, strings.Join(configured, ", "))
		}
	}
	for _, name := range types {
		kind := event.Type(typePrefix + strings.TrimPrefix(name, typePrefix))
		if !slices.Contains(knownTypes, kind) {
			return Filter{}, fmt.Errorf("unknown event type %.80q; the types are %v", name, knownTypes)
		}
		f.types = append(f.types, kind)
	}
	return f, nil
}

// Passes reports whether the subscriber wants an event.
func (f Filter) Passes(e event.Event) bool {
	return (len(f.sources) == 0 || slices.Contains(f.sources, e.Data.Source)) && (len(f.types) == 0 || slices.Contains(f.types, e.Type))
}

// An event's id is sent in an HTTP header. With any other character, every attempt to deliver it would fail.
var usableID = regexp.MustCompile(`^[!-~]+$`)

// Decode reads a record of the events topic. Its error never quotes the record, which could be a web request
// that was sent to the wrong topic.
func Decode(value []byte) (event.Event, error) {
	var e event.Event
	if json.Unmarshal(value, &e) != nil || !usableID.MatchString(e.ID) || !strings.HasPrefix(string(e.Type), typePrefix) {
		return event.Event{}, errors.New("not an event")
	}
	return e, nil
}
