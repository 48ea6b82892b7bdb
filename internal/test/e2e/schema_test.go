package e2e

import (
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/hourgate/hourgate/event"
)

// announceEveryType makes h0 and h0+2 good and h0+1 empty, and returns the events as printed.
func (r *rig) announceEveryType() (printed string, events []event.Event) {
	r.loaders(
		object{"name": "works", "type": "command", "command": script("echo hourgate-job-id: job_1")},
		object{"name": "fails", "type": "command", "command": script("exit 3"), "retries": 0})
	hosts := make(fleet, 2)
	r.send(hosts.records(at(h0, 0), at(h0, 60))...)
	r.send(hosts.records(at(h0+2, 0), at(h0+2, 62))...)
	r.start()
	events = r.events(10)
	printed, _ = r.cli("events", "--json")
	return strings.Join(strings.Split(printed, "\n")[:len(events)], "\n"), events
}

func TestEventsMatchTheSchema(t *testing.T) {
	r := newRig(t, 1)
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile("../../../event/schema.json")
	must(t, err)

	printed, events := r.announceEveryType()
	types := map[event.Type]bool{}
	for i, line := range strings.Split(printed, "\n") {
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(line))
		must(t, err)
		if err := schema.Validate(value); err != nil {
			t.Errorf("%v\n%s", err, line)
		}
		types[events[i].Type] = true
	}
	equal(t, "types seen", len(types), 5)
}
