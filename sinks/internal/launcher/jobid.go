package launcher

import (
	"bytes"
	"regexp"
	"strings"
)

const (
	maxJobID = 200
	// maxLine is how much of a line's start is searched for an id.
	maxLine = 4 << 10
)

// idFinder reports the first job id in a program's output.
type idFinder struct {
	task    *Task
	pattern *regexp.Regexp
	line    []byte
}

func (f *idFinder) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		if f.pattern == nil || f.task.jobID != "" {
			break
		}
		f.line = append(f.line, piece[:min(len(piece), maxLine-len(f.line))]...)
		if piece[len(piece)-1] != '\n' {
			continue
		}
		if match := f.pattern.FindSubmatch(f.line); match != nil {
			f.task.jobID = strings.ToValidUTF8(string(match[1][:min(len(match[1]), maxJobID)]), "")
			_ = f.task.replies.Encode(reply{JobID: f.task.jobID}) // If the daemon is gone, so are we.
		}
		f.line = f.line[:0]
	}
	return len(p), nil
}
