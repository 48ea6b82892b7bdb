package config

import (
	"time"

	"github.com/hourgate/hourgate/internal/hour"
)

// GraceSeconds is Grace in whole seconds, as records' times are.
func (r Readiness) GraceSeconds() int64 { return int64(r.Grace / time.Second) }

// GraceEnd is the Unix second that the source's time must reach before an hour can be ready.
func (r Readiness) GraceEnd(h hour.Hour) int64 { return h.End() + r.GraceSeconds() }

// WaitEnd is the source's time at which an hour stops waiting for something that went missing at a second.
func (r Readiness) WaitEnd(wentMissing int64, h hour.Hour) int64 {
	return min(wentMissing, h.End()) + int64(r.MaxWait/time.Second)
}
