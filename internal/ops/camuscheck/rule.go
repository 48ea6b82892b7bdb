package camuscheck

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hourgate/hourgate/internal/hadoop/camus"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/words"
)

// maxHours is eleven years. One record dated 1970 would otherwise cost half a million look-ups a run.
const maxHours = 100_000

var kafkaName = regexp.MustCompile(`^[a-zA-Z0-9._-]+$`)

// Topic is what the rule makes of one topic in one run.
type Topic struct {
	Name string `json:"topic"`
	// Before and After are the least times among the partitions. After is zero if nothing was read.
	Before time.Time `json:"before"`
	After  time.Time `json:"after,omitzero"`
	Hours  []Hour    `json:"hours"`
	Error  string    `json:"error,omitempty"`
	// Silent is the partitions that delivered nothing. The rule flags Hours without waiting for them, so they
	// are listed only if there are Hours.
	Silent []Partition `json:"silent_partitions,omitempty"`
}

// Hour is one that the rule flags, and what came of that.
type Hour struct {
	Hour    hour.Hour `json:"hour"`
	Folder  string    `json:"folder"`
	Outcome Outcome   `json:"outcome"`
}

// Partition is a Kafka partition that delivered nothing in a run.
type Partition struct {
	Partition  int32     `json:"partition"`
	LastRecord time.Time `json:"last_record"`
}

// judgeRun applies the rule to the chosen topics that Camus knew before the run, in order of name.
func judgeRun(run camus.Run, lists topicLists) ([]Topic, error) {
	previous, read := byTopic(run.Previous), byTopic(run.Read)
	topics := []Topic{}
	for _, name := range slices.Sorted(maps.Keys(previous)) {
		chosen, err := lists.choose(name)
		if err != nil {
			return nil, err
		}
		if chosen {
			topics = append(topics, judgeTopic(name, previous[name], read[name]))
		}
	}
	return topics, nil
}

func judgeTopic(name string, previous, read []camus.Key) Topic {
	t := Topic{Name: name, Before: leastTime(previous), Hours: []Hour{}}
	if len(read) == 0 {
		t.Error = "the run read nothing: the topic is idle, or Camus fails to import it"
		return t
	}
	t.After = leastTime(read)
	// Both ends count, so a run that begins on the hour flags the hour before once more.
	first, last := hour.Of(t.Before.Add(-time.Nanosecond)), hour.Of(t.After)-1
	switch span := fmt.Sprintf("from %s to %s", words.Second(t.Before.Unix()), words.Second(t.After.Unix())); {
	case !kafkaName.MatchString(name):
		t.Error = "Kafka allows no such name, so it has no folder"
	case !t.After.After(t.Before):
		t.Error = "its time did not advance: it went " + span
	case last-first >= maxHours:
		t.Error = fmt.Sprintf("its time went %s, which is more than %s hours; a record has a wrong time", span, words.Number(maxHours))
	case first <= last:
		for h := first; h <= last; h++ {
			t.Hours = append(t.Hours, Hour{Hour: h})
		}
		t.Silent = silentPartitions(previous, read)
	}
	return t
}

func silentPartitions(previous, read []camus.Key) (silent []Partition) {
	seen := map[int32]bool{}
	for _, key := range read {
		seen[key.Partition] = true
	}
	for _, key := range previous {
		if !seen[key.Partition] {
			seen[key.Partition] = true
			silent = append(silent, Partition{key.Partition, key.Time.UTC()})
		}
	}
	slices.SortFunc(silent, func(a, b Partition) int { return cmp.Compare(a.Partition, b.Partition) })
	return silent
}

func byTopic(keys []camus.Key) map[string][]camus.Key {
	topics := map[string][]camus.Key{}
	for _, key := range keys {
		topics[key.Topic] = append(topics[key.Topic], key)
	}
	return topics
}

func leastTime(keys []camus.Key) time.Time {
	return slices.MinFunc(keys, func(a, b camus.Key) int { return a.Time.Compare(b.Time) }).Time.UTC()
}

// folder is where Camus keeps an hour, below etl.destination.path.
func folder(topic string, h hour.Hour) string {
	return strings.ReplaceAll(topic, ".", "_") + h.Time().Format("/hourly/2006/01/02/15")
}
