package launcher

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// Type does the work of one type of loader, given a job whose properties are finished.
type Type func(context.Context, Job) (Result, error)

// Serve carries out one job. A job that fails is told in the reply: an error here means that the
// exchange itself broke.
func Serve(ctx context.Context, in io.Reader, out io.Writer, types map[string]Type) error {
	var job Job
	if err := json.NewDecoder(in).Decode(&job); err != nil {
		return fmt.Errorf("read a job from standard input: %w", err)
	}
	if job.Manifest == nil {
		return errors.New("the job has no manifest")
	}
	result, err := carryOut(ctx, job, types)
	r := reply{Result: result}
	if err != nil {
		r.Error = err.Error()
	}
	return json.NewEncoder(out).Encode(r)
}

func carryOut(ctx context.Context, job Job, types map[string]Type) (Result, error) {
	run, known := types[job.Type]
	if !known {
		return Result{}, fmt.Errorf("unknown loader type %q", job.Type)
	}
	variables := job.Manifest.Variables()
	for name, value := range job.Properties {
		job.Properties[name] = variables.Expand(value)
	}
	return run(ctx, job)
}
