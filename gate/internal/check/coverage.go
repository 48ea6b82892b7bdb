package check

import (
	"fmt"
	"path"
	"slices"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/internal/words"
)

// Coverage asks whether every offset of the hour was read, and is in the hour's folder. Its value is
// the number of reasons to doubt that.
func Coverage(source *config.Source, m *wire.Manifest) event.Check {
	found := m.Findings
	causes := slices.Concat(fileFlaws(found), found.Vanished, found.Breaks)
	if found.LostManifest > 0 {
		causes = append(causes, fmt.Sprintf("the manifest of revision %d was missing or damaged, so the files are those found in the folder", found.LostManifest))
	}
	var doubts []string
	for _, b := range found.Behind {
		if FailsCoverage(source, b) {
			causes = append(causes, describeBehind(b))
		} else {
			doubts = append(doubts, describeBehind(b))
		}
	}
	switch {
	case len(causes) > 0:
		return event.Check{Name: "coverage", Status: event.Fail, Value: float64(len(causes)), Message: words.Some(causes[:min(len(causes), few)], len(causes), "; ")}
	case len(doubts) > 0:
		return event.Check{Name: "coverage", Status: event.Warn, Message: words.Some(doubts[:min(len(doubts), few)], len(doubts), "; ")}
	}
	return event.Check{Name: "coverage", Status: event.Pass, Message: "every offset of the hour was read"}
}

// fileFlaws returns one sentence for each file that is missing, damaged or unexpected.
func fileFlaws(found wire.Findings) (sentences []string) {
	var dropped []wire.Flaw
	for _, f := range found.Dropped {
		dropped = append(dropped, wire.Flaw{Name: f.Name, Why: "was missing or damaged, and is left out"})
	}
	told := map[string]bool{}
	for _, flaw := range slices.Concat(dropped, found.Mismatches, found.Uncounted) {
		name := path.Base(flaw.Name)
		if flaw.Name == "" {
			sentences = append(sentences, flaw.Why)
		} else if !told[name] {
			sentences, told[name] = append(sentences, "file "+words.Host(name)+" "+flaw.Why), true
		}
	}
	return sentences
}

// FailsCoverage reports whether a partition that was not waited for could hide more than the loss check allows.
func FailsCoverage(source *config.Source, b wire.Behind) bool {
	limit := source.Checks.Loss
	if limit.Off { // Turning loss off only means that the sequence numbers are not trusted.
		limit = config.DefaultSource("").Checks.Loss
	}
	return b.Unread || Grade(limit, b.Percent) == event.Fail
}

func describeBehind(b wire.Behind) string {
	if b.Unread {
		return fmt.Sprintf("partition %s had offsets unread or uncommitted when the hour was closed", b.Label())
	}
	return fmt.Sprintf("partition %s, with %s of the usual traffic, had not passed the hour: %s", b.Label(), words.Percent(b.Percent), TimeOfPartition(b.Time))
}

// TimeOfPartition describes a partition's time, which may be 0, for use inside a sentence.
func TimeOfPartition(second int64) string {
	if second == 0 {
		return "none of its records has a usable time"
	}
	return "its records have come as far as " + words.Second(second)
}

// HasAllItsRecords reports whether an hour's count is complete enough to serve as a baseline.
func HasAllItsRecords(source *config.Source, m *wire.Manifest) bool {
	found := m.Findings
	return len(found.Breaks)+len(found.Vanished)+len(found.Uncounted)+len(found.Dropped) == 0 && found.Unmeasured == 0 &&
		!slices.ContainsFunc(found.Behind, func(b wire.Behind) bool { return FailsCoverage(source, b) })
}
