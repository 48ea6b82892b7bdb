package main

import (
	"bytes"
	"encoding/json"
	"io"
	"io/fs"
	"mime/quotedprintable"
	"net"
	"net/textproto"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hourgate/hourgate/internal/hadoop/camus"
	"github.com/hourgate/hourgate/internal/hadoop/camus/camustest"
)

const (
	earlierRun = "2026-03-01-08-20-00"
	latestRun  = "2026-03-01-10-30-00"
	webHours   = "raw/eu_web/hourly/2026/03/01/"
)

// camusJob is a folder with two runs. In the latest, eu.web goes from 08:16 to 10:30 without its
// partition 1, and the topic retired has nothing.
type camusJob struct {
	*testing.T
	dir string
}

func newCamusJob(t *testing.T) camusJob {
	j := camusJob{t, t.TempDir()}
	key := func(topic string, partition int32, hour, minute int) camus.Key {
		return camus.Key{Topic: topic, Partition: partition, Offset: 1, Time: time.Date(2026, 3, 1, hour, minute, 0, 0, time.UTC)}
	}
	between := []camus.Key{key("eu.web", 0, 8, 16), key("eu.web", 1, 8, 19)}
	history := filepath.Join(j.dir, "history")
	camustest.WriteRun(t, history, earlierRun, []camus.Key{key("eu.web", 0, 7, 50), key("eu.web", 1, 7, 51)}, between)
	camustest.WriteRun(t, history, latestRun, append(between, key("retired", 0, 1, 0)), []camus.Key{key("eu.web", 0, 10, 30)})
	for _, hour := range []string{"07", "08", "09", "10"} {
		j.must(os.MkdirAll(filepath.Join(j.dir, webHours, hour), 0o750))
	}
	j.write("job.properties", "etl.execution.history.path=history\netl.destination.path = raw \nkafka.whitelist.topics=\n")
	return j
}

func (j camusJob) must(err error) {
	j.Helper()
	if err != nil {
		j.Fatal(err)
	}
}

func (j camusJob) write(name, text string) {
	j.must(os.WriteFile(filepath.Join(j.dir, name), []byte(text), 0o600))
}

func (j camusJob) check(wantExit int, args ...string) (stdout, stderr string) {
	j.Helper()
	cmd := exec.Command("hourgate", append([]string{"camus", "check", "-c", "job.properties"}, args...)...)
	var out, errs bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = j.dir, append(os.Environ(), "HADOOP_CONF_DIR="+j.dir), &out, &errs
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != wantExit {
		j.Fatalf("%q: got %v, want exit %d\n%s%s", args, err, wantExit, &out, &errs)
	}
	return out.String(), errs.String()
}

func (j camusJob) wantFiles(want ...string) {
	j.Helper()
	var got []string
	j.must(fs.WalkDir(os.DirFS(j.dir), "raw", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			got = append(got, strings.TrimPrefix(name, webHours))
		}
		return err
	}))
	if !slices.Equal(got, want) {
		j.Errorf("the destination holds %q, want %q", got, want)
	}
}

func (j camusJob) wantText(text string, parts ...string) {
	j.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			j.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func TestCamusCheckFlagsAndWarns(t *testing.T) {
	j := newCamusJob(t)
	stdout, stderr := j.check(0)
	j.wantFiles("08/_IMPORTED", "09/_IMPORTED")
	j.wantText(stdout, "eu.web: 2026-03-01T08..2026-03-01T09 flagged; warning: nothing came from partition 1 (last record 2026-03-01T08:19:00Z)\n", "retired: error")
	j.wantText(stderr, "level=WARN", "topic=eu.web partition=1 ", "level=ERROR", "topic=retired")

	stdout, _ = j.check(0, "--json")
	var result struct {
		Runs []struct {
			Run    string
			Topics []json.RawMessage
		}
	}
	j.must(json.Unmarshal([]byte(stdout), &result))
	j.wantText(result.Runs[0].Run, latestRun)
	j.wantText(string(result.Runs[0].Topics[0]), `"hour":"2026-03-01T08"`, webHours+`08","outcome":"already_flagged"`, `"silent_partitions":[{"partition":1,`)
}

func TestCamusCheckOptions(t *testing.T) {
	for args, want := range map[string][]string{
		"--dry-run":                       nil,
		"-n 9":                            {"07/_IMPORTED", "08/_IMPORTED", "09/_IMPORTED"},
		"-n 2 -d " + earlierRun:           {"07/_IMPORTED"},
		"--datetimeToCheck " + earlierRun: {"07/_IMPORTED"},
		"--mostRecentRunsToCheck 1 --flag _DONE-1":                         {"08/_DONE-1", "09/_DONE-1"},
		"-Dkafka.whitelist.topics=eu":                                      nil,
		"-D kafka.whitelist.topics=x,eu.(?!api).*":                         {"08/_IMPORTED", "09/_IMPORTED"},
		"-D kafka.whitelist.topics=eu.web -D kafka.blacklist.topics=.*web": nil,
	} {
		t.Run(args, func(t *testing.T) {
			j := newCamusJob(t)
			j.check(0, strings.Fields(args)...)
			j.wantFiles(want...)
		})
	}
}

func TestCamusCheckMakesNoFolder(t *testing.T) {
	j := newCamusJob(t)
	j.must(os.Remove(filepath.Join(j.dir, webHours, "08")))
	stdout, stderr := j.check(0)
	j.wantText(stdout, "2026-03-01T08 no folder; 2026-03-01T09 flagged")
	j.wantText(stderr, webHours+"08")
	j.wantFiles("09/_IMPORTED")

	j.check(0, "-Detl.destination.path=absent")
	for _, name := range []string{webHours + "08", "absent"} {
		if _, err := os.Stat(filepath.Join(j.dir, name)); err == nil {
			t.Errorf("%s was made", name)
		}
	}
}

func TestCamusCheckErrorsExit1(t *testing.T) {
	j := newCamusJob(t)
	j.write("streams.properties", "etl.execution.history.path=history\netl.destination.path=raw\neventstreamconfig.uri=file:///streams.json\n")
	for args, want := range map[string]string{
		"--nonsense":                          "unknown flag",
		"extra":                               "got 1 arguments",
		"--camus-properties-file=":            "-c FILE",
		"-c absent":                           "no such file",
		"-c streams.properties":               "-D kafka.whitelist.topics=LIST",
		"-n 0":                                "at least 1",
		"-d 2026-03-01":                       "the latest is " + latestRun,
		"--flag _a/b":                         "--flag must be",
		"-D novalue":                          "key=value",
		"-Detl.destination.path=":             "does not set etl.destination.path",
		"-Detl.execution.history.path=raw":    "holds no run",
		"-Detl.execution.history.path=absent": "cannot be read",
		"-Detl.destination.path=hdfs:///raw":  "names no namenode",
		"-Dkafka.blacklist.topics=[":          "kafka.blacklist.topics is not a list",
		"-Dkafka.whitelist.topics=a{1,2}":     "a comma separates",
		"--hadoop-core-site-file absent.xml":  "absent.xml",
		"-E":                                  "needs --smtp-uri",
		"-E -T 127.0.0.1 -t a@example.org":    "HOST:PORT",
		"-E -T 127.0.0.1:1 -t nobody":         "--to-emails",
	} {
		_, stderr := j.check(1, strings.Fields(args)...)
		j.wantText(stderr, want)
	}
	j.write("history/"+latestRun+"/offsets-m-00000", "SEQ")
	_, stderr := j.check(1)
	j.wantText(stderr, "offsets-m-00000")
	j.wantFiles()
}

// smtpMock sends all that a client said before it answers QUIT.
func smtpMock(j camusJob) (net.Listener, chan string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	j.must(err)
	j.Cleanup(func() { _ = listener.Close() })
	sessions := make(chan string, 10)
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			text, said := textproto.NewConn(conn), ""
			_ = text.PrintfLine("220 ready")
			for line, err := text.ReadLine(); err == nil; line, err = text.ReadLine() {
				said += line + "\n"
				reply := "250 ok"
				switch line {
				case "DATA":
					_ = text.PrintfLine("354 go on")
					message, _ := io.ReadAll(quotedprintable.NewReader(text.DotReader()))
					said += string(message)
				case "QUIT":
					sessions <- said
					reply = "221 bye"
				}
				_ = text.PrintfLine("%s", reply)
			}
			_ = text.Close()
		}
	}()
	return listener, sessions
}

func TestCamusCheckMailsTopicErrors(t *testing.T) {
	j := newCamusJob(t)
	server, sessions := smtpMock(j)
	args := []string{"-n", "2", "-T", server.Addr().String(), "-f", "camus@example.org", "-t", "a@example.org, b@example.org"}
	j.check(0, append(args, "--dry-run")...)
	j.check(0, append(args, "--dry-run", "-E")...)
	if len(sessions) != 1 {
		t.Fatalf("got %d messages, want one: with -E, for the run that has an error", len(sessions))
	}
	j.wantText(<-sessions, "MAIL FROM:<camus@example.org>", "RCPT TO:<a@example.org>", "RCPT TO:<b@example.org>",
		"Subject: Camus failure report for job.properties", "run "+latestRun, "retired: error", "partition 1")

	j.must(server.Close())
	_, stderr := j.check(1, append(args, "--send-email-report")...)
	j.wantText(stderr, "mail the report of run "+latestRun)
	j.wantFiles("07/_IMPORTED", "08/_IMPORTED", "09/_IMPORTED")
}
