package main

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/test/s3test"
)

// s3 compares the import to a bucket with that to a local folder.
func (c *comparison) s3(ctx context.Context) error {
	if err := c.needBacklog(ctx); err != nil {
		return err
	}
	var local, bucket []cost
	for range *rounds {
		r, err := landOnce(ctx, c.backlog, "", 1)
		if local = append(local, r.cost); err == nil {
			r, err = landInBucket(ctx, c.backlog)
		}
		if bucket = append(bucket, r.cost); err != nil {
			return err
		}
	}
	figures, goals := table{header: "root | runs | CPU µs a record | peak MiB | records a second"}, newTargets()
	for i, runs := range [][]cost{local, bucket} {
		figures.add("%s | %d | %s | %s | %s", []string{"local folder", "S3"}[i], len(runs),
			spreadOf(runs, cost.microseconds).format(2), spreadOf(runs, cost.peakMiB).format(0), spreadOf(runs, cost.perSecond).format(0))
	}
	goals.ratio("CPU, S3 ÷ local", spreadOf(bucket, cost.microseconds).median()/spreadOf(local, cost.microseconds).median(), 1.3)
	goals.memory("highest peak memory on S3", spreadOf(bucket, cost.peakMiB)[len(bucket)-1]*mebibyte, 512e6)
	figures.print()
	goals.print()
	return nil
}

func landInBucket(ctx context.Context, b *backlog) (r drained, err error) {
	d, err := newDeploymentIn(b.topic, "", new(s3test.At(*s3URL)))
	if err != nil {
		return r, err
	}
	defer d.remove()
	if r, err = d.drain(ctx, b, 1); err != nil {
		return r, err
	}
	if err := d.download(); err != nil {
		return r, err
	}
	r.stored, err = verify(d.root(), b.sent)
	return r, err
}

// download moves the segments from the bucket to the local root.
func (d *deployment) download() error {
	bucket := d.Store.(store.Bucket)
	objects, err := bucket.Tree(".")
	if err = errors.Join(err, os.MkdirAll(d.root(), 0o700)); err != nil {
		return err
	}
	return store.InParallel(objects, func(name string, _ int64) error {
		from, err := bucket.Open(name)
		if err != nil {
			return err
		}
		defer from.Close()
		to, err := os.CreateTemp(d.root(), "*"+filepath.Ext(name))
		if err != nil {
			return err
		}
		_, err = io.Copy(to, from)
		return errors.Join(err, to.Close(), bucket.Delete(name))
	})
}
