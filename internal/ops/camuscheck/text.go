package camuscheck

import (
	"fmt"
	"log/slog"
	"strings"

	"github.com/hourgate/hourgate/internal/words"
)

// Lines has one for each topic.
func (r Run) Lines() []string {
	lines := []string{"run " + r.Name}
	if len(r.Topics) == 0 {
		return append(lines, "  no topic to check: none that Camus knew before the run passes the topic lists")
	}
	for _, t := range r.Topics {
		lines = append(lines, fmt.Sprintf("  %s: %s", t.Name, t.summary()))
	}
	return lines
}

func (t Topic) summary() string {
	if t.Error != "" {
		return "error: " + t.Error
	}
	if len(t.Hours) == 0 {
		return "no hour ended; imported up to " + words.Second(t.After.Unix())
	}
	var parts []string
	for _, hours := range stretches(t.Hours) {
		parts = append(parts, span(hours)+" "+strings.ReplaceAll(string(hours[0].Outcome), "_", " "))
	}
	if len(t.Silent) > 0 {
		parts = append(parts, "warning: "+t.silence())
	}
	return strings.Join(parts, "; ")
}

func (t Topic) silence() string {
	var partitions []string
	for _, p := range t.Silent {
		partitions = append(partitions, fmt.Sprintf("partition %d (last record %s)", p.Partition, words.Second(p.LastRecord.Unix())))
	}
	return "nothing came from " + strings.Join(partitions, ", ")
}

func (t Topic) logFindings(log *slog.Logger) {
	if t.Error != "" {
		log.Error("the topic gets no flags", "topic", t.Name, "cause", t.Error)
	}
	for _, p := range t.Silent {
		log.Warn("the rule flags hours although a partition delivered nothing; they may lack its records",
			"topic", t.Name, "partition", p.Partition, "last_record", p.LastRecord, "hours", span(t.Hours))
	}
}

func (t Topic) logMissingFolders(log *slog.Logger) {
	for _, hours := range stretches(t.Hours) {
		if hours[0].Outcome == noFolder {
			log.Warn("hours have no folder to flag", "topic", t.Name, "hours", span(hours), "first_folder", hours[0].Folder)
		}
	}
}

// stretches groups neighbours with the same outcome: an idle partition makes every run cover all the
// hours since its last record.
func stretches(hours []Hour) (groups [][]Hour) {
	start := 0
	for i := range hours {
		if i+1 == len(hours) || hours[i+1].Outcome != hours[i].Outcome {
			groups = append(groups, hours[start:i+1])
			start = i + 1
		}
	}
	return groups
}

func span(hours []Hour) string {
	if len(hours) == 1 {
		return hours[0].Hour.String()
	}
	return fmt.Sprintf("%s..%s", hours[0].Hour, hours[len(hours)-1].Hour)
}
