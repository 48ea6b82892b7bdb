// Package history reads past hourly figures from the files that Hive, beeline, Spark and
// spreadsheets save.
package history

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/catalog"
	"github.com/hourgate/hourgate/internal/words"
)

// Summary is what an import did.
type Summary struct {
	Source   string    `json:"source"`
	Hours    int64     `json:"hours"`
	First    hour.Hour `json:"first"`
	Last     hour.Hour `json:"last"`
	Replaced int64     `json:"replaced"`
	// NoBaseline counts the hours that are empty or would fail the loss check.
	NoBaseline int64 `json:"no_baseline"`
	Counts
}

// Import merges all of a file into a source's history, or nothing.
func Import(c catalog.Catalog, source *config.Source, input io.Reader) (*Summary, error) {
	file, err := Read(input, source.Name)
	if err != nil {
		return nil, err
	}
	replaced, err := c.MergeHistory(file.Hours)
	if err != nil {
		return nil, err
	}
	hours := slices.Sorted(maps.Keys(file.Hours))
	s := &Summary{Source: source.Name, Hours: int64(len(hours)), First: hours[0], Last: hours[len(hours)-1], Replaced: int64(replaced), Counts: file.Counts}
	loss := source.Checks.Loss
	for _, row := range file.Hours {
		if row.CountUnique == 0 || !loss.Off && loss.Fail != nil && row.PercentMissing > *loss.Fail {
			s.NoBaseline++
		}
	}
	return s, nil
}

// Sentences says what was done, and all that the user might not expect.
func (s *Summary) Sentences() []string {
	sentences := []string{fmt.Sprintf("Imported %s of %s, from %s to %s (UTC).", words.Count(s.Hours, "hour"), s.Source, s.First, s.Last)}
	for _, note := range []struct {
		count        int64
		noun, format string
	}{
		{s.Replaced, "hour", "Replaced %s of an earlier import."},
		{s.NoBaseline, "hour", "No baseline, being empty or lossy: %s."},
		{s.UnknownLoss, "hour", "Taken as whole, since the file gives no loss: %s."},
		{s.OtherSources, "row", "Left out %s of other sources."},
		{s.NoFigures, "row", "Left out %s with no count."},
	} {
		if note.count > 0 {
			sentences = append(sentences, fmt.Sprintf(note.format, words.Count(note.count, note.noun)))
		}
	}
	return sentences
}
