//go:build real

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/test/testenv"
)

func TestRealFollowKafkaConnect(t *testing.T) {
	t.Parallel()
	// The file sink writes one local file, whatever the hour.
	r := rigOn(t, testenv.Kafka(t), t.TempDir(), 2)
	must(t, r.store.MkdirAll(r.names.Raw(h0)))
	r.source = ", follow: {group: connect-" + r.name + "}"
	values := make(fleet, 2).records(at(h0, 0), at(h0, 62))
	r.send(values[:360]...)
	sink := r.startFileSink(filepath.Join(r.root, r.names.Raw(h0), "connect.json"))
	daemon := r.start()
	importerIs := func(offset, lag int) {
		t.Helper()
		for p := range r.partitions {
			for name, value := range map[string]int{"offset": offset, "lag_records": lag} {
				sample := fmt.Sprintf("hourgate_importer_%s{partition=\"%d\",source=\"text\",topic=%q} %d\n", name, p, r.topic, value)
				testenv.Eventually(t, sample, func() bool {
					_, page := daemon.get("/metrics")
					return strings.Contains(page, sample)
				})
			}
		}
	}
	importerIs(180, 0)

	sink.order("pause", "PAUSED")
	r.send(values[360:]...)
	for p := range r.partitions {
		r.statusSays(h0, fmt.Sprintf("is 180 offsets behind the hour in partition %s/%d: it is at 180, and must pass 359", r.topic, p))
	}
	importerIs(180, 192)
	r.statusSays(h0, "720 records committed")
	r.says(1, "Timed out", "wait", "text", h0.String(), "--for", "ready", "--timeout", "3s")
	equal(t, "flagged while paused", r.flagged(h0, "_PARTITIONED"), false)

	sink.order("resume", "RUNNING")
	m := r.good(h0, 720)
	equal(t, "events", announced(r.events(2)), "0/1/partition-ready 0/1/partition-good")
	equal(t, "_GOOD", r.flagged(h0, "_GOOD"), true)
	equal(t, "Connect's files", foreign(m), 1)
	equal(t, "the importer check", checkOf(m, "importer").Status, event.Pass)
	importerIs(372, 0)
	r.landedOnce(values)
}

// fileSink is a connector in a standalone Kafka Connect worker.
type fileSink struct {
	rig *rig
	url string
}

const connectLogging = `appender.out.type=Console
appender.out.name=out
rootLogger.level=info
rootLogger.appenderRef.out.ref=out
`

// startFileSink copies the topic into a file until the test ends.
func (r *rig) startFileSink(file string) *fileSink {
	dir := r.TempDir()
	write := func(name, text string) string {
		must(r, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
		return filepath.Join(dir, name)
	}
	worker := write("worker.properties", fmt.Sprintf(`bootstrap.servers=%s
listeners=http://127.0.0.1:0
key.converter=org.apache.kafka.connect.storage.StringConverter
value.converter=org.apache.kafka.connect.storage.StringConverter
offset.storage.file.filename=%s/offsets
offset.flush.interval.ms=500
plugin.discovery=service_load
`, strings.Join(r.brokers, ","), dir))
	connector := write("sink.properties", fmt.Sprintf("name=%s\nconnector.class=FileStreamSink\ntopics=%s\nfile=%s\n", r.name, r.topic, file))
	log, err := os.Create(filepath.Join(dir, "log"))
	must(r, err)
	logged := func() []byte {
		data, _ := os.ReadFile(log.Name())
		return data
	}
	cmd := exec.CommandContext(r.Context(), "java", "-Xmx256m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC",
		"-Dlog4j2.configurationFile="+write("log4j2.properties", connectLogging), "-cp", filepath.Join(testenv.Connect(r), "*"),
		"org.apache.kafka.connect.cli.ConnectStandalone", worker, connector)
	cmd.Stdout, cmd.Stderr = log, log
	must(r, cmd.Start())
	must(r, log.Close())
	r.Cleanup(func() {
		if _ = cmd.Wait(); r.Failed() {
			r.Logf("log of Kafka Connect:\n%s", logged())
		}
	})
	sink := &fileSink{rig: r}
	started := regexp.MustCompile(`(?s)REST server listening at (http://127\.0\.0\.1:[1-9]\d*)/.*Created connector`)
	testenv.Eventually(r, "Kafka Connect has created the connector", func() bool {
		match := started.FindSubmatch(logged())
		if match != nil {
			sink.url = string(match[1]) + "/connectors/" + r.name
		}
		return match != nil
	})
	return sink
}

// order returns once the connector's task is in a state.
func (s *fileSink) order(action, state string) {
	r := s.rig
	request, err := http.NewRequestWithContext(r.Context(), http.MethodPut, s.url+"/"+action, nil)
	must(r, err)
	response, err := http.DefaultClient.Do(request)
	must(r, err)
	must(r, response.Body.Close())
	equal(r, "status of "+action, response.StatusCode, http.StatusAccepted)
	testenv.Eventually(r, "the task is "+state, func() bool {
		response, err := http.Get(s.url + "/tasks/0/status")
		must(r, err)
		defer response.Body.Close()
		var task struct{ State string }
		must(r, json.NewDecoder(response.Body).Decode(&task))
		return task.State == state
	})
}
