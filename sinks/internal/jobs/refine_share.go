package jobs

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strconv"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/storage/backend"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/sinks/internal/refine"
)

const planFile = "hourgate-plan.json"

// sharePlan is all that an executor is told. Only the binary that wrote it reads it.
type sharePlan struct {
	wire.V1
	Root     string                  `json:"root"`
	Kerberos *config.StorageKerberos `json:"kerberos,omitempty"`
	S3       *config.S3              `json:"s3,omitempty"`
	// User is who the launcher is to HDFS without Kerberos. An executor may run as another.
	User string `json:"user,omitempty"`
	// Work, relative to Root, has a folder for each try. The first try of a share to finish writes the share's
	// result, which only one can do.
	Work       string            `json:"work"`
	Fields     config.Format     `json:"fields"`
	Table      config.Table      `json:"table"`
	Properties map[string]string `json:"properties"`
	FieldIDs   map[string]int    `json:"field_ids,omitempty"`
	// Hour is the manifest without its files, which are in Shares.
	Hour   *wire.Manifest `json:"hour"`
	Shares [][]wire.File  `json:"shares"`
}

// shareResult names the try that counts.
type shareResult struct {
	wire.V1
	Dir    string        `json:"dir"`
	Counts refine.Result `json:"counts"`
}

func (p *sharePlan) finished(share int) string {
	return path.Join(p.Work, strconv.Itoa(share), "result.json")
}

// RefineShare is one task of refine on Spark. It runs in the folder of the shipped files.
func RefineShare(ctx context.Context, step, number string, in io.Reader, out io.Writer) error {
	var p sharePlan
	data, err := os.ReadFile(planFile)
	if err == nil {
		err = json.Unmarshal(data, &p)
	}
	if err != nil {
		return fmt.Errorf("read the plan: %w", err)
	}
	share, err := strconv.Atoi(number)
	if err != nil || share < 0 || share >= len(p.Shares) {
		return fmt.Errorf("the plan has %d shares, and none is %.80q", len(p.Shares), number)
	}
	if err := os.Setenv("HADOOP_USER_NAME", p.User); err != nil {
		return err
	}
	s, err := backend.OpenToRead(p.Root, backend.WithLogin(p.Kerberos, p.S3))
	if err != nil {
		return err
	}
	defer s.Close()
	if found, err := store.Exists(s, p.Work); !found {
		return fmt.Errorf("the attempt is over, or this executor does not share its storage: %w", cmp.Or(err, fs.ErrNotExist))
	}
	p.Hour.Files = p.Shares[share]
	job := refine.Job{
		Store: s, Manifest: p.Hour, Fields: p.Fields, Table: p.Table, Properties: p.Properties, Dir: path.Join(p.Work, "try-"+rand.Text()),
		FieldIDs: p.FieldIDs,
	}
	switch step {
	case "fingerprints":
		return refine.Fingerprints(ctx, job, out)
	case "write":
		return writeShare(ctx, job, in, p.finished(share))
	default:
		return fmt.Errorf("the step is fingerprints or write, not %.80q", step)
	}
}

func writeShare(ctx context.Context, job refine.Job, repeats io.Reader, finished string) error {
	if err := job.Store.MkdirAll(job.Dir); err != nil {
		return err
	}
	result, err := refine.RunShare(ctx, job, repeats)
	if err != nil {
		return err
	}
	if err = store.PutOnce(job.Store, job.Dir, finished, wire.Marshal(shareResult{Dir: job.Dir, Counts: result})); errors.Is(err, fs.ErrExist) { // Another try won.
		return nil
	}
	return err
}

// gather moves each share's files to dir, drops all other tries, and returns the hour's counts. It
// does not believe spark-submit, which in some modes exits 0 after a failure.
func (p *sharePlan) gather(s store.Store, dir string) (total refine.Result, err error) {
	for share := range p.Shares {
		if err := gatherShare(s, p.finished(share), fmt.Sprintf("%s/share-%05d-", dir, share), &total); err != nil {
			return total, fmt.Errorf("spark-submit has ended, but share %d of %d is not written: %w", share, len(p.Shares), err)
		}
	}
	return total, s.RemoveAll(p.Work)
}

func gatherShare(s store.Store, finished, prefix string, total *refine.Result) error {
	result, err := store.Load[shareResult](s, finished)
	if result == nil {
		return cmp.Or(err, fs.ErrNotExist)
	}
	total.Add(result.Counts)
	files, err := store.Sizes(s, result.Dir)
	if err != nil {
		return err
	}
	return store.InParallel(files, func(name string, _ int64) error { return store.Move(s, path.Join(result.Dir, name), prefix+name) })
}
