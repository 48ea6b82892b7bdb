package own

import (
	"bytes"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/role"
	"github.com/hourgate/hourgate/internal/wire"
)

// runScript gives the script the hour's path as $1.
func runScript(t *testing.T, script string, retries int) (result event.Check, log string) {
	var logged bytes.Buffer
	check := config.OwnCheck{Name: "mine", Command: []string{"sh", "-c", script, "sh", "${path}"}, Timeout: time.Minute, Retries: retries}
	env := &role.Env{Config: config.Default(), Source: &config.Source{Checks: config.Checks{Own: []config.OwnCheck{check}}}, Supervisor: role.Supervisor{Log: slog.New(slog.NewTextHandler(&logged, nil))}}
	return Run(t.Context(), env, &wire.Manifest{Source: "text", Path: "/a b/$(x);'"})[0], logged.String()
}

func TestCommandResults(t *testing.T) {
	t.Setenv("KAFKA_PASSWORD", "secret")
	t.Setenv("HIVE_CONF_DIR", "/etc/hive")
	t.Chdir(t.TempDir())
	if err := os.WriteFile("check.hql", []byte("beside the daemon"), 0o600); err != nil {
		t.Fatal(err)
	}
	for script, want := range map[string]event.Check{
		"echo chatter >&2":                      {Status: event.Pass, Message: "no lines"},
		"echo":                                  {Status: event.Fail, Value: 1, Message: "1 line: (blank)"},
		"seq 7":                                 {Status: event.Fail, Value: 7, Message: "7 lines: 1; 2; 3; 4; 5; and 2 more"},
		`printf 'a\tb\033\r\n%s' "$1"`:          {Status: event.Fail, Value: 2, Message: "2 lines: a b; /a b/$(x);'"},
		`echo "$KAFKA_PASSWORD $HIVE_CONF_DIR"`: {Status: event.Fail, Value: 1, Message: "1 line: /etc/hive"},
		"cat check.hql":                         {Status: event.Fail, Value: 1, Message: "1 line: beside the daemon"},
		"echo row; echo why >&2; exit 1":        {Status: event.Error, Message: "no result after 1 attempt: exit status 1: why"},
		"head -c 2000000 /dev/zero":             {Status: event.Error, Message: "no result after 1 attempt: printed more than 1.0 MiB"},
	} {
		want.Name = "mine"
		if got, _ := runScript(t, script, 0); got != want {
			t.Errorf("%s\n got  %+v\n want %+v", script, got, want)
		}
	}
}

func TestMessagesAreShortValidText(t *testing.T) {
	for _, script := range []string{`yes "$(printf 'é\377%.0s' $(seq 900))" | head -9`, `printf 'é\377%.0s' $(seq 9000) >&2; exit 1`} {
		if got, _ := runScript(t, script, 0); len(got.Message) > maxMessage || !utf8.ValidString(got.Message) || !strings.Contains(got.Message, "é") {
			t.Errorf("%s: got %q", script, got.Message)
		}
	}
}

func TestOnlyErrorsAreRetried(t *testing.T) {
	t.Chdir(t.TempDir())
	got, log := runScript(t, "echo >>tries; wc -l <tries; [ -e erred ] || { touch erred; echo /wiki/Private >&2; exit 1; }", 5)
	if got.Status != event.Fail || got.Message != "1 line: 2" {
		t.Errorf("got %+v, want the second attempt's failure", got)
	}
	if !strings.Contains(log, "check=mine") || strings.Contains(log, "Private") {
		t.Errorf("the log should name the check, and quote nothing: %s", log)
	}
}
