package child

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hourgate/hourgate/internal/test/testenv"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "parent" {
		_, _ = Run(context.Background(), forking(os.Args[2], "wait"))
		return
	}
	m.Run()
}

func shell(script string, args ...string) Command {
	return Command{Args: append([]string{"sh", "-c", script, "sh"}, args...)}
}

// forking writes its working directory to a FIFO, which it and its child hold open while they live.
func forking(fifo, then string) Command {
	c := shell(`exec 3>"$1"; sleep 600 & pwd >&3; `+then, fifo)
	c.Scratch = true
	return c
}

// watch calls start, then started once the program has forked. It returns when all of its processes
// are dead and its folder is gone.
func watch(t *testing.T, start func(fifo string), started func()) {
	t.Helper()
	name := filepath.Join(t.TempDir(), "alive")
	if err := syscall.Mkfifo(name, 0o600); err != nil {
		t.Fatal(err)
	}
	start(name)
	fifo, err := os.Open(name)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = fifo.Close() }()
	line := make([]byte, 4096)
	n, err := fifo.Read(line)
	if err != nil {
		t.Fatal(err)
	}
	started()
	_ = fifo.SetReadDeadline(time.Now().Add(time.Minute))
	if _, err := io.ReadAll(fifo); err != nil {
		t.Fatalf("a process survived: %v", err)
	}
	testenv.Eventually(t, "the scratch folder to go", func() bool {
		_, err := os.Stat(strings.TrimSpace(string(line[:n])))
		return errors.Is(err, fs.ErrNotExist)
	})
}

func TestGroupDiesWithTheProgramOrTheContext(t *testing.T) {
	for then, want := range map[string]error{"exit 0": nil, "wait": context.Canceled} {
		ctx, cancel := context.WithCancel(t.Context())
		result := make(chan error)
		watch(t, func(fifo string) {
			go func() {
				_, err := Run(ctx, forking(fifo, then))
				result <- err
			}()
		}, func() {
			if want != nil {
				cancel()
			}
		})
		if err := <-result; !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", then, err, want)
		}
		cancel()
	}
}

func TestGroupDiesWithAKilledParent(t *testing.T) {
	var parent *exec.Cmd
	watch(t, func(fifo string) {
		parent = exec.Command(os.Args[0], "parent", fifo)
		if err := parent.Start(); err != nil {
			t.Fatal(err)
		}
	}, func() {
		_ = parent.Process.Kill()
		_ = parent.Wait()
	})
}

func TestTimeout(t *testing.T) {
	c := shell(`trap '' TERM; sleep 600`)
	c.Timeout = 50 * time.Millisecond
	if _, err := Run(t.Context(), c); !errors.Is(err, ErrTimeout) || err.Error() != "timed out after 50ms" {
		t.Fatalf("got %v", err)
	}
}

func TestInputArgumentsAndExitCode(t *testing.T) {
	const argument = `a "b" $(echo c) *`
	c := shell(`cat; printf %s "$1$ONLY"; printf why >&2; exit 3`, argument)
	c.Stdin, c.Env = []byte("in:"), []string{"ONLY=!", "PATH=" + os.Getenv("PATH")}
	out, err := Run(t.Context(), c)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 3 {
		t.Errorf("got %v, want exit code 3", err)
	}
	if string(out.Stdout) != "in:"+argument+"!" || string(out.Stderr) != "why" || out.Truncated {
		t.Errorf("got %q and %q, truncated %v", out.Stdout, out.Stderr, out.Truncated)
	}
}

func TestOutputIsBounded(t *testing.T) {
	out, err := Run(t.Context(), shell(`echo first; head -c 3000000 /dev/zero; head -c 3000000 /dev/zero >&2; echo last >&2`))
	if err != nil {
		t.Fatal(err)
	}
	if len(out.Stdout) != MaxStdout || !out.Truncated || !bytes.HasPrefix(out.Stdout, []byte("first")) {
		t.Errorf("kept %d bytes of standard output, truncated %v", len(out.Stdout), out.Truncated)
	}
	if len(out.Stderr) != MaxStderr || !bytes.HasSuffix(out.Stderr, []byte("last\n")) {
		t.Errorf("kept %d bytes of standard error, or not the last", len(out.Stderr))
	}
}

func TestMissingProgram(t *testing.T) {
	if _, err := Run(t.Context(), Command{Args: []string{"hourgate-no-such-program"}}); !errors.Is(err, exec.ErrNotFound) {
		t.Fatalf("got %v", err)
	}
}
