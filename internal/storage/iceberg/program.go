package iceberg

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/hourgate/hourgate/internal/child"
	"github.com/hourgate/hourgate/internal/storage/backend"
	"github.com/hourgate/hourgate/internal/wire"
)

const (
	programName = "hourgate-iceberg"
	// timeLimit leaves time to copy an hour's files within a bucket.
	timeLimit = 15 * time.Minute
)

// Program returns the path of hourgate-iceberg: beside this program, or else on the PATH.
func Program() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("find hourgate's own program: %w", err)
	}
	for _, name := range []string{filepath.Join(filepath.Dir(self), programName), programName} {
		if found, err := exec.LookPath(name); err == nil {
			return found, nil
		}
	}
	return "", fmt.Errorf("iceberg needs the program %s, which is neither in %s nor on the PATH: copy it there from the release archive, or run `make install` in the source",
		programName, filepath.Dir(self))
}

// Send runs the program. After an error a change may or may not have been made.
func (r Request) Send(ctx context.Context) (reply Reply, err error) {
	program, err := Program()
	if err != nil {
		return reply, err
	}
	out, err := child.Run(ctx, child.Command{
		Args: []string{program}, Env: child.Environment(backend.AWSEnvironment()...), Stdin: wire.Marshal(r), Timeout: timeLimit,
	})
	if err != nil {
		return reply, fmt.Errorf("%s: %w: %.1000s", programName, err, bytes.TrimSpace(out.Stderr))
	} else if err := json.Unmarshal(out.Stdout, &reply); err != nil {
		return reply, fmt.Errorf("read the reply of %s, which must be of hourgate's own release: %w", program, err)
	} else if reply.Error != "" {
		return reply, errors.New("table " + r.Iceberg.Table + ": " + reply.Error)
	}
	return reply, nil
}
