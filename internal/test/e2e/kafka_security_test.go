package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"

	"github.com/hourgate/hourgate/event"
)

// login returns kafka.sasl, for rig.kafka. Every password in these tests ends in -secret.
func login(t *testing.T, mechanism, user, password string) string {
	file := filepath.Join(t.TempDir(), "password")
	must(t, os.WriteFile(file, []byte(password+"\n"), 0o600))
	return fmt.Sprintf(", sasl: {mechanism: %s, username: %s, password_file: %q}", mechanism, user, file)
}

// securedJob takes one hour through every role.
func (r *rig) securedJob() *instance {
	r.Helper()
	r.extra = withRefine
	r.send(make(fleet, 3).records(at(h0, 0), at(h0, 62))...)
	daemon := r.start()
	r.good(h0, 1080)
	events := slices.DeleteFunc(r.events(3), func(e event.Event) bool { return e.Type == event.LoadSucceeded })
	equal(r, "events", announced(events), "0/1/partition-ready 0/1/partition-good")
	status, _ := r.cli("status", "text", "--json")
	_, metrics := daemon.get("/metrics")
	equal(r, "a password is shown", strings.Contains(daemon.log()+status+metrics, "-secret"), false)
	return daemon
}

// refuses expects a command to fail with one line that has a text, and no password.
func (r *rig) refuses(text string, args ...string) {
	r.Helper()
	out, code := r.cli(args...)
	if code != 2 || !strings.Contains(out, text) || strings.Count(out, "\n") != 1 || strings.Contains(out, "-secret") {
		r.Errorf("%v: want exit 2 and one line with %q, got exit %d and:\n%s", args, text, code, out)
	}
}

func TestChecksDoNotInheritThePassword(t *testing.T) {
	t.Setenv("TEST_KAFKA_PASSWORD", "env-secret")
	broker, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.EnableSASL(), kfake.Superuser("PLAIN", "daemon", "env-secret"))
	must(t, err)
	t.Cleanup(broker.Close)
	r := rigOn(t, broker.ListenAddrs(), t.TempDir(), 1, kgo.SASL(plain.Auth{User: "daemon", Pass: "env-secret"}.AsMechanism()))
	r.kafka = ", sasl: {mechanism: PLAIN, username: daemon, password_env: TEST_KAFKA_PASSWORD}"
	r.source = `, checks: {env: {command: [sh, -c, '! env | grep env-secret']}}`
	r.securedJob()
}

func TestReplayIgnoresCredentials(t *testing.T) {
	r := newRig(t, 1)
	r.kafka = ", tls: {ca_file: absent.pem}, sasl: {mechanism: GSSAPI, principal: a, keytab: absent.keytab}"
	r.refuses("kafka.tls.ca_file: open absent.pem", "run")
	input := r.fileOf(make(fleet, 3).records(at(h0, 0), at(h0, 60)))
	r.says(0, "good", "replay", "--out", t.TempDir(), input)
}
