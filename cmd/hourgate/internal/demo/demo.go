// Package demo plays a simulated fleet's incidents through the daemon, on an embedded broker.
package demo

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/hourgate/hourgate/cmd/hourgate/internal/show"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/ops/daemon"
	"github.com/hourgate/hourgate/internal/ops/embedded"
)

const (
	topic      = "webrequest_text"
	partitions = 3
	settings   = `kafka: {brokers: [%q]}
storage: {root: %q}
sources:
  - name: text
    topics: [` + topic + `]
    readiness: {idle_after: 2s, revise_after: 3s} # Shortened for the demo.
    commit: {age: 1m}
loaders:
  - {name: refine, type: refine}
`
)

// Options describes one demo.
type Options struct {
	// Root is the storage root; empty for a new temporary folder. It is kept.
	Root   string
	Listen string
	// Serve keeps the daemon and the traffic going after the last scene, until the context ends.
	Serve bool
	// JSON prints the events as they are, and no story.
	JSON bool
	Out  io.Writer
	Log  *slog.Logger
}

// Run fails if an hour does not end as its scene says.
func Run(ctx context.Context, o Options) error {
	listener, err := net.Listen("tcp", o.Listen)
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }()
	broker, err := embedded.Start(topic, partitions)
	if err != nil {
		return err
	}
	defer broker.Close()
	file, err := writeSettings(o.Root, broker.Addresses()[0])
	if err != nil {
		return err
	}
	cfg, err := config.Load(file)
	if err != nil {
		return err
	}
	d, err := daemon.Open(ctx, cfg, o.Log)
	if err != nil {
		return err
	}
	defer d.Close()
	d.ConfigFile = file

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return d.Run(ctx, daemon.Roles, listener) })
	group.Go(func() error {
		p, err := newPlayer(ctx, d.Envs[0], o)
		if err != nil {
			return err
		}
		defer p.topic.Close()
		if o.Serve {
			if err := p.importPast(); err != nil {
				return err
			}
			show.Line(p.out, "Watch on the status page: http://%s/", listener.Addr())
		}
		if err := p.play(ctx); err != nil {
			return err
		}
		show.Line(p.out, "Look again with: hourgate status --config %s", file)
		if !o.Serve {
			stop()
			return nil
		}
		show.Line(p.out, "Serving the status page on http://%s/ and Kafka on %s, with live traffic until Ctrl-C.", listener.Addr(), cfg.Kafka.Brokers[0])
		return p.live(ctx)
	})
	return group.Wait()
}

func writeSettings(root, broker string) (file string, err error) {
	if root == "" {
		if root, err = os.MkdirTemp("", "hourgate-demo-"); err != nil {
			return "", err
		}
	}
	if err := embedded.RequireUnused(config.Storage{Root: root}); err != nil {
		return "", err
	}
	if root, err = filepath.Abs(root); err != nil {
		return "", err
	}
	if err := os.MkdirAll(root, 0o750); err != nil {
		return "", err
	}
	file = filepath.Join(root, "hourgate-demo.yaml")
	return file, os.WriteFile(file, fmt.Appendf(nil, settings, broker, root), 0o640)
}
