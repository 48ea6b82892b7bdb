package launcher

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/hourgate/hourgate/internal/wire"
)

var types = map[string]Type{
	"report": func(_ context.Context, job Job) (Result, error) {
		files, err := os.ReadDir(".")
		return Result{Counts: map[string]int64{
			job.Properties["p"]: 1, "files": int64(len(files)), "secret": int64(len(os.Getenv("KAFKA_PASSWORD"))),
		}}, err
	},
	"fail":    func(context.Context, Job) (Result, error) { return Result{}, errors.New("disk full") },
	"crash":   func(context.Context, Job) (Result, error) { panic("a bug") },
	"rubbish": func(context.Context, Job) (Result, error) { _, err := fmt.Println("hello"); return Result{}, err },
	"hang":    func(context.Context, Job) (Result, error) { time.Sleep(time.Hour); return Result{}, nil },
}

func TestMain(m *testing.M) {
	if len(os.Args) != 2 || os.Args[1] != "launch" {
		m.Run()
	} else if err := Serve(context.Background(), os.Stdin, os.Stdout, types); err != nil {
		panic(err)
	}
}

func TestJobHasItsVariablesAnEmptyFolderAndNoSecrets(t *testing.T) {
	t.Setenv("KAFKA_PASSWORD", "secret")
	job := Job{Type: "report", Manifest: &wire.Manifest{Source: "text", Revision: 7}, Properties: map[string]string{"p": "${source}.${revision}"}}
	result, err := Run(t.Context(), job, time.Minute)
	if got := fmt.Sprint(result.Counts); err != nil || got != "map[files:0 secret:0 text.7:1]" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestFailuresNameTheirCause(t *testing.T) {
	for kind, want := range map[string]string{
		"fail": "disk full", "crash": "panic: a bug", "rubbish": "read the launcher's reply",
		"hang": "timed out after 100ms", "absent": `unknown loader type "absent"`,
	} {
		timeout := time.Minute
		if kind == "hang" {
			timeout = 100 * time.Millisecond
		}
		if _, err := Run(t.Context(), Job{Type: kind, Manifest: &wire.Manifest{}}, timeout); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", kind, err, want)
		}
	}
}
