package launcher

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/wire"
)

var types = map[string]Type{
	"exec": {
		Defaults: func(*Task) map[string]string { return map[string]string{"a": "default", "b": "default"} },
		Run: func(ctx context.Context, t *Task) (Result, error) {
			return Result{}, t.Exec(ctx, t.Arguments(t.Loader.Command), regexp.MustCompile(`id=(\S+)`))
		},
	},
	"fail":    {Run: func(context.Context, *Task) (Result, error) { return Result{}, errors.New("disk full") }},
	"crash":   {Run: func(context.Context, *Task) (Result, error) { panic("a bug") }},
	"rubbish": {Run: func(context.Context, *Task) (Result, error) { _, err := fmt.Println("hello"); return Result{}, err }},
}

func TestMain(m *testing.M) {
	if len(os.Args) != 2 || os.Args[1] != "launch" {
		m.Run()
	} else if err := Serve(context.Background(), os.Stdin, os.Stdout, types); err != nil {
		panic(err)
	}
}

func shell(script string, args ...string) []string {
	return append([]string{"sh", "-c", script, "sh"}, args...)
}

func newJob(kind string) Job {
	return Job{Loader: config.DefaultLoader("l", kind), Manifest: &wire.Manifest{Source: "text", Revision: 7}}
}

func TestAJobSeesItsDocumentItsArgumentsAndOnlyGrantedSecrets(t *testing.T) {
	t.Setenv("KAFKA_PASSWORD", "secret")
	t.Setenv("TOKEN", "granted")
	job := newJob("exec")
	job.Loader.Env = []string{"TOKEN", "MODE=a b"}
	job.Loader.Command = shell(`ls; printf '<%s>' "$@" "$KAFKA_PASSWORD" "$TOKEN" "$MODE"; echo; grep '"api"' "$HOURGATE_JOB"; echo id=job_1 >&2; echo id=job_2`,
		`two words`, `"it's"`, `$(echo no)`, `${source}.${revision}`)
	var log bytes.Buffer
	var ids []string
	if _, err := Run(t.Context(), job, Watch{Log: &log, JobID: func(id string) { ids = append(ids, id) }}); err != nil {
		t.Fatal(err)
	}
	want := "job.json\n<two words><\"it's\"><$(echo no)><text.7><><granted><a b>\n \"api\": 1,\nid=job_1\nid=job_2\n"
	if log.String() != want || fmt.Sprint(ids) != "[job_1]" {
		t.Errorf("got the ids %q and the log\n%s", ids, &log)
	}
}

func TestPropertiesAreLayered(t *testing.T) {
	job := newJob("exec")
	job.Base, job.DryRun = t.TempDir(), true
	for name, text := range map[string]string{
		"site.xml":       `<configuration><property><name>b</name><value>xml</value></property><property name="c" value="xml ${source}"/><property name="d" value="xml"/></configuration>`,
		"job.properties": "d = file\ne = file\n",
		"hook":           "#!/bin/sh\ngrep -q '\"f\": \"7\"' && echo '{\"properties\": {\"f\": \"${source}\", \"g\": null}}'",
	} {
		if err := os.WriteFile(filepath.Join(job.Base, name), []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	job.Loader.ConfigFiles, job.Loader.Configure = []string{"site.xml", "job.properties"}, []string{"./hook"}
	job.Loader.Properties = map[string]string{"e": "yaml", "f": "${revision}", "g": "yaml"}
	result, err := Run(t.Context(), job, Watch{})
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]string{"a": "default", "b": "xml", "c": "xml text", "d": "file", "e": "yaml", "f": "${source}"}
	if !maps.Equal(result.Document.Properties, want) {
		t.Errorf("got %v", result.Document.Properties)
	}
}

func TestAHookThatSkipsRunsNoJob(t *testing.T) {
	job := newJob("fail")
	job.Loader.Configure = shell(`sleep 600 & echo '{"skip": "a holiday"}'`)
	if result, err := Run(t.Context(), job, Watch{}); err != nil || result.Skipped != "a holiday" {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestAHookThatMisbehavesFailsTheAttempt(t *testing.T) {
	for script, want := range map[string]string{
		`echo no schema >&2; exit 3`:             "configure: sh: exit status 3: no schema",
		`kill -s SEGV $$`:                        "segmentation fault",
		`echo why >&2`:                           "it printed nothing: why",
		`echo hello`:                             "invalid character",
		`echo null`:                              "exactly one of the two",
		`echo '{"properties": {"n": 1}}'`:        "every value must be a string",
		`echo '{"property": {}}'`:                `unknown field "property"`,
		`echo '{"properties": {}} done'`:         "more follows",
		`echo '{"properties": {}, "skip": "x"}'`: "exactly one of the two",
		`echo '{"skip": ""}'`:                    "the reason is empty",
		`head -c 17000000 /dev/zero`:             "printed more than 16 MiB",
	} {
		job := newJob("fail")
		job.Loader.Configure = shell(script)
		if _, err := Run(t.Context(), job, Watch{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", script, err, want)
		}
	}
}

func TestFailuresNameTheirCause(t *testing.T) {
	for kind, want := range map[string]string{
		"fail": "disk full", "crash": "panic: a bug", "rubbish": "read the launcher's reply",
		"exec": "timed out after 100ms", "absent": `unknown loader type "absent"`,
	} {
		job := newJob(kind)
		if kind == "exec" {
			job.Loader.Command, job.Loader.Timeout = []string{"sleep", "600"}, 100*time.Millisecond
		}
		if _, err := Run(t.Context(), job, Watch{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", kind, err, want)
		}
	}
}
