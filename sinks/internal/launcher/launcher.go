// Package launcher runs one attempt of a loader outside the daemon. Run is the daemon's side of the
// exchange and Serve the child's: a Job goes in on standard input, and a reply comes out.
package launcher

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/hourgate/hourgate/internal/child"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/wire"
)

// Job is all that a launcher is told. It reads no configuration file, and never talks to Kafka.
type Job struct {
	wire.Versioned
	Loader string `json:"loader"`
	Type   string `json:"type"`
	// Properties are as configured. The launcher expands their variables.
	Properties map[string]string `json:"properties"`
	Fields     config.Fields     `json:"fields"`
	Manifest   *wire.Manifest    `json:"manifest"`
	// Root is the storage root. Dir, relative to it, is an empty folder for output that the daemon
	// publishes. It is "" for a type that has none.
	Root string `json:"root"`
	Dir  string `json:"dir,omitempty"`
	// Kerberos is how to log in to the root.
	Kerberos *config.StorageKerberos `json:"kerberos,omitempty"`
}

// Result is what a job reports.
type Result struct {
	Counts map[string]int64 `json:"counts,omitempty"`
}

type reply struct {
	wire.Versioned
	Result
	Error string `json:"error,omitempty"`
}

// Run starts `hourgate launch` and waits for it. Ending ctx kills it, and all that it started.
func Run(ctx context.Context, job Job, timeout time.Duration) (Result, error) {
	self, err := os.Executable()
	if err != nil {
		return Result{}, fmt.Errorf("find the launcher: %w", err)
	}
	out, err := child.Run(ctx, child.Command{
		Args: []string{self, "launch"}, Env: environment(os.Environ()), Stdin: wire.Marshal(job),
		Scratch: true, Timeout: timeout,
	})
	if err != nil {
		if said := bytes.TrimSpace(out.Stderr); len(said) > 0 {
			return Result{}, fmt.Errorf("launcher: %w: %s", err, said)
		}
		return Result{}, fmt.Errorf("launcher: %w", err)
	}
	var r reply
	if err := json.Unmarshal(out.Stdout, &r); err != nil {
		return Result{}, fmt.Errorf("read the launcher's reply: %w", err)
	}
	if r.Error != "" {
		return r.Result, errors.New(r.Error)
	}
	return r.Result, nil
}

// The daemon's environment may hold its secrets, so a launcher inherits only these.
var inherited = []string{
	"PATH", "HOME", "USER", "LANG", "LC_ALL", "TZ", "TMPDIR", "GOMAXPROCS", "GOMEMLIMIT",
	"HADOOP_HOME", "HADOOP_CONF_DIR", "HADOOP_USER_NAME", "KRB5_CONFIG", "KRB5CCNAME",
}

func environment(daemon []string) []string {
	kept := []string{} // Nil would pass on everything.
	for _, entry := range daemon {
		if name, _, _ := strings.Cut(entry, "="); slices.Contains(inherited, name) {
			kept = append(kept, entry)
		}
	}
	return kept
}
