package layout

import (
	"fmt"
	"path"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
)

// Success is the flag of a folder that a loader has written whole.
const Success = "_SUCCESS"

// Output is the folder that a loader's job is published as, or "" if the job places its own output.
func (s Source) Output(l *config.Loader, h hour.Hour) string {
	if l.OutputPath() == "" {
		return ""
	}
	return path.Clean(HourVariables(s.name, h).Expand(l.OutputPath()))
}

// LoadLog holds the end of what one attempt printed.
func (s Source) LoadLog(loader string, h hour.Hour, revision, attempt int) string {
	return fmt.Sprintf("%s/%s/%s.%d.%d.log", s.own("logs/"+loader), Day(h), h, revision, attempt)
}

// LoadWork has a folder for each running job's output.
func (s Source) LoadWork() string { return s.own("loads/work") }

// LoadJournal is the latest change to a receipt, with the events that tell of it.
func (s Source) LoadJournal() string { return s.own("loads/journal.json") }

// LoadProgress records each loader's first hour, and which hours can be skipped when looking for work.
func (s Source) LoadProgress() string { return s.own("loads/progress.json") }
