package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
)

const scalePartitions = 12

// scaleTrial is one case of the part scale.
type scaleTrial struct {
	stream
	scaleResult
	deployment *deployment
	holder     *kgo.Client // Its open transaction holds partition 0 back.
}

func (t *scaleTrial) run(ctx context.Context) error {
	input, err := newTopic(ctx, scalePartitions)
	if err != nil {
		return err
	}
	defer input.remove()
	if t.holdBack {
		if t.holder, err = input.newClient(kgo.TransactionalID(input.name), kgo.TransactionTimeout(15*time.Minute)); err != nil {
			return err
		}
		defer t.holder.Close()
		if err := t.holder.BeginTransaction(); err != nil {
			return err
		}
		if err := t.holder.ProduceSync(ctx, &kgo.Record{Value: []byte("to be aborted")}).FirstErr(); err != nil {
			return err
		}
	}
	if err := input.send(ctx, t.messages()); err != nil {
		return err
	}
	t.sent = input.sent
	if t.deployment, err = newDeployment(input, "readiness: {idle_after: 5s, revise_after: 5s}"); err != nil {
		return err
	}
	defer t.deployment.remove()
	if err := t.measure(ctx); err != nil {
		return err
	}
	return errors.Join(t.readFiles(), t.readVerdicts())
}

// measure runs the daemon until every hour is judged.
func (t *scaleTrial) measure(ctx context.Context) error {
	i, err := t.deployment.start(ctx, importRoles)
	if err != nil {
		return err
	}
	defer i.kill()
	var status *wire.Status
	held := t.holdBack
	err = i.await(pollEvery, func() (_ bool, err error) {
		if status, err = t.deployment.Status(); status == nil {
			return false, err
		}
		if held && committed(status) == scalePartitions-1 {
			held = false
			return false, t.holder.EndTransaction(ctx, kgo.TryAbort)
		}
		return committed(status) == scalePartitions && len(status.Revising) == 0 &&
			len(status.Open) > 0 && status.Open[0].Hour >= firstHour+hour.Hour(t.hours), nil
	})
	if err != nil {
		return fmt.Errorf("%w\nthe status is %.2000s", err, wire.Marshal(status))
	}
	t.usage, err = i.stop()
	return err
}

// committed counts the partitions that are committed to their ends.
func committed(status *wire.Status) (n int) {
	for _, p := range status.Partitions {
		if p.Quiet && p.Committed >= p.End {
			n++
		}
	}
	return n
}

// readFiles reads every segment: raw, in quarantine, or staged for the hour that is still open.
func (t *scaleTrial) readFiles() error {
	names, _, err := findFiles(t.deployment.root(), ".gz")
	if err != nil {
		return err
	}
	t.files = len(names)
	t.found, err = digestFiles(names, func(d *digest, line []byte) {
		var quarantined wire.Quarantined
		if !bytes.HasPrefix(line, []byte(`{"hostname"`)) && json.Unmarshal(line, &quarantined) == nil {
			line = quarantined.Value
		}
		d.add(line)
	})
	return err
}

// readVerdicts expects the hours with wild records to be bad, and the others good with no warning.
func (t *scaleTrial) readVerdicts() error {
	for h := firstHour - hour.Week; h < firstHour+hour.Hour(t.hours); h++ {
		m, err := t.deployment.Latest(h)
		if err != nil {
			return err
		}
		if m == nil {
			if h >= firstHour {
				t.wrongVerdicts = append(t.wrongVerdicts, fmt.Sprintf("hour %s has no verdict", h))
			}
			continue
		}
		objections := slices.DeleteFunc(m.Checks, func(c event.Check) bool { return c.Status != event.Warn && c.Status != event.Fail })
		if m.Verdict() == event.Good {
			t.good++
		} else {
			t.bad++
		}
		wild := t.flood > 0 && h <= firstHour+floodHour && h >= firstHour+floodHour-t.reach
		if wild && m.Verdict() != event.Bad || !wild && h >= firstHour && len(objections) > 0 {
			t.wrongVerdicts = append(t.wrongVerdicts, fmt.Sprintf("hour %d of the stream is %s: %.300v", h-firstHour, m.Verdict(), objections))
		}
	}
	return nil
}
