package e2e

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/hourgate/hourgate/internal/storage/backend"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/test/testenv"
)

// refusesToStart expects `config check --connect` and `run` to exit with 2, and to say all the texts.
func (r *rig) refusesToStart(texts ...string) {
	r.Helper()
	r.refusesFile(r.config("127.0.0.1:0"), texts...)
}

func (r *rig) refusesFile(file string, texts ...string) {
	r.Helper()
	ctx, cancel := context.WithTimeout(r.Context(), 2*time.Minute)
	defer cancel()
	var commands sync.WaitGroup
	for _, args := range [][]string{{"config", "check", "--connect"}, {"run"}} {
		commands.Go(func() {
			cmd := exec.CommandContext(ctx, binary, append(args, "--config", file)...)
			out, _ := cmd.CombinedOutput()
			if cmd.ProcessState.ExitCode() != 2 || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(string(out), text) }) {
				r.Errorf("%v: want exit 2 and %q, got exit %d and:\n%s", args, texts, cmd.ProcessState.ExitCode(), out)
			}
		})
	}
	if commands.Wait(); r.Failed() {
		r.FailNow()
	}
}

func (i *instance) awaitProblem(text string) {
	i.rig.Helper()
	testenv.Eventually(i.rig, "/readyz says "+text, func() bool {
		code, page := i.get("/readyz")
		return code == http.StatusServiceUnavailable && strings.Contains(page, text)
	})
}

func (i *instance) awaitReadyz() {
	i.rig.Helper()
	testenv.Eventually(i.rig, "/readyz is 200", func() bool {
		code, _ := i.get("/readyz")
		return code == http.StatusOK
	})
}

func (i *instance) whilePaused(act func()) {
	i.signal(syscall.SIGSTOP)
	defer i.signal(syscall.SIGCONT)
	_, err := syscall.Wait4(i.cmd.Process.Pid, nil, syscall.WUNTRACED, nil)
	must(i.rig, err)
	act()
}

// withSourceNamed returns the configuration's file, with another name for the source.
func (r *rig) withSourceNamed(name string) string {
	file := r.config("127.0.0.1:0")
	text, err := os.ReadFile(file)
	must(r, err)
	must(r, os.WriteFile(file, []byte(strings.Replace(string(text), "{name: text,", "{name: "+name+",", 1)), 0o600))
	return file
}

// inRoot is the same deployment with another storage root.
func (r *rig) inRoot(root string) *rig {
	other := *r
	other.root = root
	var err error
	other.store, err = backend.Open(root)
	must(r, err)
	other.catalog.Store = other.store
	return &other
}

// rootCopy copies the root as it is now. A file that a running daemon takes away meanwhile is left out.
func (r *rig) rootCopy() string {
	to := r.TempDir()
	must(r, fs.WalkDir(os.DirFS(r.root), ".", func(name string, entry fs.DirEntry, err error) error {
		var data []byte
		if err == nil && entry.IsDir() {
			return os.MkdirAll(filepath.Join(to, name), 0o750)
		} else if err == nil {
			data, err = os.ReadFile(filepath.Join(r.root, name))
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return errors.Join(err, os.WriteFile(filepath.Join(to, name), data, 0o600))
	}))
	return to
}

// traces describes every file of the root and every topic's end.
func (r *rig) traces() string {
	var all []string
	must(r, fs.WalkDir(os.DirFS(r.root), ".", func(name string, _ fs.DirEntry, err error) error {
		all = append(all, name)
		return err
	}))
	topics, err := kadm.NewClient(r.newClient()).ListTopics(r.Context())
	must(r, err)
	for _, topic := range slices.Sorted(maps.Keys(topics)) {
		all = append(all, fmt.Sprint(topic, "@", r.broker.PartitionInfo(topic, 0).HighWatermark))
	}
	return strings.Join(all, " ")
}

// forgetRootID leaves Kafka and the root as the first release did.
func (r *rig) forgetRootID() {
	if topic := layout.RootTopic(r.name); r.broker.TopicInfo(topic) != nil {
		_, err := r.admin.DeleteTopic(r.Context(), topic)
		must(r, err)
	}
	must(r, r.store.RemoveAll(layout.RootIDs))
}

// firstHour leaves a daemon running, with one good hour. It returns the values of two.
func (r *rig) firstHour() (*instance, fleet, []string) {
	r.Helper()
	hosts := make(fleet, 2)
	values := hosts.records(at(h0, 0), at(h0, 122))
	r.send(values[:800]...)
	daemon := r.start()
	r.good(h0, 720)
	r.events(2)
	return daemon, hosts, values
}

func TestATrialWithAnEmptyRootIsRefused(t *testing.T) { trialWithAnEmptyRoot(newRig(t, 2)) }

func trialWithAnEmptyRoot(r *rig) {
	_, hosts, values := r.firstHour()
	r.inRoot(r.TempDir()).refusesToStart("storage.root", "another name")
	r.send(values[800:]...)
	r.wholeHours(2, hosts, values)
}

func TestATrialIsRefusedBeforeKafkaNamesARoot(t *testing.T) {
	r := newRig(t, 2)
	daemon, hosts, values := r.firstHour()
	daemon.stop()
	r.forgetRootID()
	trial := r.inRoot(t.TempDir())
	before := trial.traces()
	trial.refusesToStart("is in use", "storage.root")
	trial.refusesFile(trial.withSourceNamed("trial"), "is in use", "storage.root")
	equal(t, "what the trial left", trial.traces(), before)

	r.start()
	r.send(values[800:]...)
	r.wholeHours(2, hosts, values)
}

func TestACopiedRootCarriesOnAndItsOriginalIsRefused(t *testing.T) {
	r := newRig(t, 2)
	daemon, hosts, values := r.firstHour()
	daemon.stop()
	moved := r.inRoot(r.rootCopy())
	moved.says(0, "is valid", "config", "check", "--connect")
	moved.start()
	r.refusesToStart("lacks that id", moved.root)
	moved.send(values[800:]...)
	moved.wholeHours(2, hosts, values)
}

func TestAnOutOfDateCopyOfTheRootIsRefused(t *testing.T) {
	for name, named := range map[string]bool{"named in Kafka": true, "not named in Kafka": false} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, 1)
			daemon, hosts, values := r.firstHour()
			daemon.stop()
			refused := func(trial *rig, cause string) {
				if !named {
					r.forgetRootID()
				}
				trial.refusesToStart("out-of-date copy", cause)
			}
			trial := r.inRoot(r.rootCopy())
			r.importAndStop(values[800:900])
			refused(trial, "which was committed")

			daemon = r.start()
			r.send(values[900:]...)
			r.wholeHours(2, hosts, values)
			daemon.stop()
			refused(trial, "older than the events")
		})
	}
}

func TestAFreshCopyOfARootInUseIsRefused(t *testing.T) {
	r := newRig(t, 2)
	_, hosts, values := r.firstHour()
	r.inRoot(r.rootCopy()).refusesToStart("is running", "stop every instance first")
	r.send(values[800:]...)
	r.wholeHours(2, hosts, values)
}

func TestInstancesMayReachOneRootByTwoPaths(t *testing.T) {
	r := newRig(t, 2)
	first, hosts, values := r.firstHour()
	link := filepath.Join(t.TempDir(), "link")
	must(t, os.Symlink(r.root, link))
	second := r.inRoot(link).start()
	r.send(values[800:]...)
	r.wholeHours(2, hosts, values)
	first.awaitReadyz()
	second.awaitReadyz()
}

func TestNothingIsCommittedToARootThatWasSwapped(t *testing.T) {
	for name, substitute := range map[string]func(*rig) string{"for an empty one": (*rig).TempDir, "for a copy": (*rig).rootCopy} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, 1)
			r.source = ", commit: {age: 200ms}"
			daemon, hosts, values := r.firstHour()
			other, aside := substitute(r), filepath.Join(t.TempDir(), "aside")
			swap := func(out, in string) {
				daemon.whilePaused(func() { must(t, errors.Join(os.Rename(r.root, out), os.RemoveAll(r.root), os.Rename(in, r.root))) })
			}
			swap(aside, other)
			r.send(values[800:]...)
			daemon.awaitProblem("daemon: storage.root " + r.root + " was emptied or replaced")
			daemon.awaitProblem("consumer: storage.root")
			swap(other, aside)
			r.wholeHours(2, hosts, values)
			daemon.awaitReadyz()
		})
	}
}

func TestADeletedRootTopicIsWrittenAgain(t *testing.T) { deletedRootTopic(newRig(t, 1)) }

func deletedRootTopic(r *rig) {
	daemon, hosts, values := r.firstHour()
	_, err := r.admin.DeleteTopic(r.Context(), layout.RootTopic(r.name))
	must(r, err)
	r.send(values[800:]...)
	r.wholeHours(2, hosts, values)
	daemon.awaitReadyz()
	r.inRoot(r.TempDir()).refusesToStart("lacks that id")
}

func TestTheRootsOwnDocumentsAreRestored(t *testing.T) {
	for name, damage := range map[string]func(string) error{"deleted": os.Remove, "emptied": func(file string) error { return os.Truncate(file, 0) }} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, 1)
			daemon, hosts, values := r.firstHour()
			daemon.stop()
			origin := filepath.Join(r.root, r.names.Origin(), "origin.json")
			want, err := os.ReadFile(origin)
			must(t, err)
			must(t, errors.Join(damage(origin), damage(filepath.Join(r.root, layout.Deployment, "deployment.json")), r.store.RemoveAll(layout.RootIDs)))

			edited := *r
			edited.name = "second"
			edited.refusesToStart("deployment.json is missing or damaged")
			refielded := *r
			refielded.source = ", fields: {time: born}"
			refielded.refusesToStart("restore fields")

			daemon = r.start()
			r.send(values[800:]...)
			r.wholeHours(2, hosts, values)
			daemon.stop()
			got, err := os.ReadFile(origin)
			must(t, err)
			equal(t, "the origin", string(got), string(want))
			edited.refusesToStart("belongs to deployment", "restore name")

			must(t, errors.Join(damage(origin), damage(filepath.Join(r.root, r.names.Origin()+".copy.json"))))
			r.refusesToStart("origin.json is missing or damaged", "new name")
		})
	}
}

func TestCheckingTheConfigurationLeavesNothingBehind(t *testing.T) {
	r := newRig(t, 1)
	before := r.traces()
	r.says(0, "writable", "config", "check", "--connect")
	absent := *r
	absent.root = filepath.Join(r.root, "not", "yet")
	absent.says(0, "writable", "config", "check", "--connect")
	equal(t, "what the checks left", r.traces(), before)
}

func TestHalfACopyOfTheRootIsRefused(t *testing.T) {
	r := newRig(t, 2)
	daemon, hosts, values := r.firstHour()
	daemon.stop()
	for _, dir := range []string{"raw", r.names.Staging()} {
		for _, lost := range r.segments(dir) {
			half := r.inRoot(r.rootCopy())
			must(t, half.store.RemoveAll(lost))
			half.refusesToStart("copy of the root", filepath.Base(lost))
		}
	}
	r.start()
	r.send(values[800:]...)
	r.wholeHours(2, hosts, values)
}
