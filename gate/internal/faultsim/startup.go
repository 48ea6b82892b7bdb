package main

import (
	"context"
	"errors"
	"log/slog"
	"path"
	"strings"
	"time"

	"github.com/hourgate/hourgate/internal/role/prepare"
	"github.com/hourgate/hourgate/internal/storage/memstore"
	"github.com/hourgate/hourgate/internal/storage/store"
)

// prepare makes the daemon's real start-up checks.
func (p *process) prepare(root store.Store) error {
	ctx, c := context.Background(), p.settings.parse()
	d := &prepare.Deployment{
		Config: c, Kafka: admin{p}, Store: root, Log: slog.New(slog.DiscardHandler),
		Sleep: func(context.Context, time.Duration) error { return nil },
	}
	if err := d.Claim(ctx); err != nil {
		return err
	}
	history, err := d.Source(ctx, &c.Sources[0])
	if err != nil {
		return err
	}
	p.source, p.origin = &c.Sources[0], history.Origin
	p.origin.Created = p.began // The checks date it by the machine's clock.
	return nil
}

func interrupted(err error) bool { return errors.Is(err, errKilled) || errors.Is(err, errTimeout) }

// mustBeRefused starts a process with a configuration that would do harm.
func (w *world) mustBeRefused(s settings, root store.Store, key string) {
	p := &process{world: w, name: "the misconfigured instance", settings: s}
	switch err := p.prepare(storage{Store: root, process: p}); {
	case err == nil:
		fail("guarantee 12", "an instance starts, though its %s would lose or double records", key)
	case !interrupted(err) && !strings.Contains(err.Error(), key):
		fail("guarantee 12", "the refusal does not name %s: %v", key, err)
	}
}

// refusedEdit restarts an instance with a harmful edit, which the operator takes back a little later.
func (w *world) refusedEdit() {
	in := pick(w.faults, w.instances...)
	s := in.settings
	edit := pick(w.faults, []struct {
		key   string
		field *string
		value string
	}{
		{"fields", &s.timeField, "ts"},
		{"path", &s.path, "landed/${YEAR}-${MONTH}-${DAY}T${HOUR}"},
		{"name", &s.sourceName, "site"},
		{"name", &s.name, "staging"},
	}...)
	w.log("%s restarts with %s changed from %s to %s", in.name, edit.key, *edit.field, edit.value)
	*edit.field = edit.value
	w.stop(in, w.faults.between(0, 20*minute))
	w.mustBeRefused(s, w.root, edit.key)
}

// secondDeployment has the same name and brokers. Its root is empty, or a copy of the one in use.
func (w *world) secondDeployment() {
	s, copied := pick(w.faults, w.instances...).settings, len(w.running()) > 0 && w.faults.percent(50)
	s.root = "/trial"
	other := memstore.New(s.root, func() time.Time { return w.now })
	if copied {
		copyTree(w.root, other, ".")
	}
	w.log("a second deployment starts on another root; it is a copy: %t", copied)
	traps := w.traps
	w.traps = nil // While it was paused, the first could stop, and the copy would be a root that has moved.
	w.mustBeRefused(s, other, "storage.root")
	w.traps = traps
}

func copyTree(from, to *memstore.Store, dir string) {
	entries, err := from.List(dir)
	must(err)
	must(to.MkdirAll(dir))
	for _, e := range entries {
		if name := path.Join(dir, e.Name()); e.IsDir() {
			copyTree(from, to, name)
		} else {
			data, err := from.Bytes(name)
			must(err)
			must(store.WriteFile(to, name, data))
		}
	}
}
