package show

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/term"
)

// colours are by verdict or by a check's status.
var colours = map[string]string{"good": "32", "bad": "31", "fail": "31", "error": "31", "warn": "33"}

// colouredLine is like Line, but on a terminal it uses the colour of a state. The text must make sense without
// the colour.
func colouredLine(w io.Writer, state, format string, args ...any) {
	file, isFile := w.(*os.File)
	if colours[state] == "" || !isFile || !term.IsTerminal(int(file.Fd())) || os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb" {
		Line(w, format, args...)
		return
	}
	fmt.Fprintf(w, "\x1b[%sm%s\x1b[0m\n", colours[state], Safe(fmt.Sprintf(format, args...)))
}
