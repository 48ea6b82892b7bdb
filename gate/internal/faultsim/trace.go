package main

import (
	"fmt"
	"regexp"
	"strings"
)

// trace is what a seed drew and what happened, in words.
type trace struct{ strings.Builder }

func (t *trace) setting(format string, args ...any) { fmt.Fprintf(t, format+"\n", args...) }

func (w *world) log(format string, args ...any) {
	w.trace.setting(clock(w.second())+"  "+format, args...)
}

// randomName matches the names that the fence makes up, which differ between two runs of a seed.
var randomName = regexp.MustCompile(`[A-Z2-7]{26}`)
