package infer

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

const (
	maxNesting   = 4    // A deeper object is one json column.
	maxMembers   = 64   // So is a nested object with more keys. They are probably data, as a query's are.
	maxKeys      = 5000 // Further keys are not looked at, and end up in the rest column.
	maxPathBytes = 200
	// A key that fewer than one record in this many has gets no column.
	rare = 100
)

// keptWhole names the objects whose keys are chosen by clients or operators, not by the log's format.
var keptWhole = []string{"headers", "labels", "annotations", "cookies", "params", "parameters", "args", "query"}

// shape is the keys that the records have at one place.
type shape struct {
	seen    int // Records that have it.
	objects int // Records in which it is an object.
	others  int // Records in which it is neither an object nor null.
	names   []string
	members map[string]*shape
}

func shapeOf(records [][]byte) *shape {
	top, room := &shape{}, maxKeys
	for _, record := range records {
		top.add(record, 0, &room)
	}
	return top
}

// add takes a value that is valid JSON.
func (s *shape) add(value []byte, depth int, room *int) {
	s.seen++
	if value = bytes.TrimSpace(value); value[0] != '{' {
		if string(value) != "null" {
			s.others++
		}
		return
	}
	if s.objects++; depth > maxNesting {
		return
	}
	decoder := json.NewDecoder(bytes.NewReader(value))
	for _, err := decoder.Token(); err == nil && decoder.More(); {
		var name json.Token
		var member json.RawMessage
		if name, err = decoder.Token(); err != nil || decoder.Decode(&member) != nil {
			return
		}
		if m := s.member(name.(string), depth, room); m != nil {
			m.add(member, depth+1, room)
		}
	}
}

// member returns nil once there are too many keys.
func (s *shape) member(name string, depth int, room *int) *shape {
	// The second level is the record itself if the first is an envelope.
	if s.members[name] == nil && *room > 0 && (depth == 0 || len(s.names) <= maxMembers || depth == 1 && len(s.names) < maxColumns) {
		if s.members == nil {
			s.members = map[string]*shape{}
		}
		s.names, s.members[name] = append(s.names, name), &shape{}
		*room--
	}
	return s.members[name]
}

// envelope returns the key of the object that is the record, or "" if the message is the record.
func (s *shape) envelope() string {
	name := "payload" // Kafka Connect's.
	if len(s.names) == 1 {
		name = s.names[0]
	} else if s.members["schema"] == nil {
		return ""
	}
	if m := s.members[name]; m == nil || !canBeNamed(name) || !nearlyAll(m.objects, s.seen) {
		return ""
	}
	return name
}

// paths lists the places that deserve a column.
func (s *shape) paths() (all []string) {
	var walk func(object *shape, prefix string, depth int)
	walk = func(object *shape, prefix string, depth int) {
		for _, name := range object.names {
			switch m, path := object.members[name], prefix+name; {
			case !canBeNamed(path) || m.seen*rare < s.objects:
			case m.others == 0 && len(m.names) > 0 && len(m.names) <= maxMembers && depth < maxNesting && !endsIn(name, keptWhole...):
				walk(m, path+".", depth+1)
			case !slices.Contains(all, path): // One record may have a.b as a key, and another as an object.
				all = append(all, path)
			}
		}
	}
	walk(s, "", 1)
	return all
}

// canBeNamed reports whether the configuration can spell a path.
func canBeNamed(path string) bool {
	return len(path) <= maxPathBytes && !slices.Contains(strings.Split(path, "."), "")
}
