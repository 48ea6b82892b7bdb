// Package prepare readies Kafka and the storage root for a source, and refuses a root that belongs
// to another deployment.
package prepare

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"time"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/layout"
	"github.com/hourgate/hourgate/internal/role"
	"github.com/hourgate/hourgate/internal/store"
	"github.com/hourgate/hourgate/internal/wire"
)

// A gate or a subscriber may be down this long and miss nothing.
const (
	commitsRetention = 14 * 24 * time.Hour
	eventsRetention  = 90 * 24 * time.Hour
)

// Source checks the data topics, creates hourgate's own, and fills in env.Origin. Any number of
// instances may call it at once.
func Source(ctx context.Context, env *role.Env) error {
	origin, err := newOrigin(ctx, env)
	if err != nil {
		return fmt.Errorf("source %s: %w", env.Source.Name, err)
	}
	if err := claimRoot(ctx, env); err != nil {
		return err
	}
	if err := ensureTopics(ctx, env); err != nil {
		return err
	}
	first, err := once(env.Store, env.Names.Origin(), origin)
	if err != nil {
		return err
	}
	if first.Fields != origin.Fields || first.Path != origin.Path {
		return fmt.Errorf("source %s was started in %s with fields %+v and path %s, and its data would not match %+v and %s: restore them, or give the source a new name",
			env.Source.Name, env.Store.URL("."), first.Fields, first.Path, origin.Fields, origin.Path)
	}
	env.Origin = *first
	if err := settleWhoLands(ctx, env); err != nil {
		return fmt.Errorf("source %s: %w", env.Source.Name, err)
	}
	return env.Store.MkdirAll(env.Names.Staging())
}

func ensureTopics(ctx context.Context, env *role.Env) error {
	if err := env.Kafka.EnsureTopic(ctx, env.Names.CommitsTopic(), commitsRetention); err != nil {
		return err
	}
	return env.Kafka.EnsureTopic(ctx, env.Names.EventsTopic(), eventsRetention)
}

func newOrigin(ctx context.Context, env *role.Env) (*wire.Origin, error) {
	logs, err := env.Kafka.Logs(ctx, env.Source.Topics...)
	if err != nil {
		return nil, err
	}
	origin := &wire.Origin{Created: time.Now().UTC(), Fields: env.Source.Fields, Path: env.Source.Path, Follows: env.Source.Follow != nil}
	for _, log := range logs {
		start := wire.Position{TopicID: log.TopicID, Offset: log.Start}
		if env.Source.Start == config.Latest {
			start.Offset = log.End
		}
		origin.Start = append(origin.Start, wire.Cursor{Partition: log.Partition, Position: start})
	}
	return origin, nil
}

func claimRoot(ctx context.Context, env *role.Env) error {
	cluster, err := env.Kafka.ID(ctx)
	if err != nil {
		return fmt.Errorf("ask Kafka for its cluster id: %w", err)
	}
	mine := &wire.Deployment{Name: env.Config.Name, ClusterID: cluster}
	owner, err := once(env.Store, layout.Deployment, mine)
	if err != nil {
		return err
	}
	if *owner != *mine {
		return fmt.Errorf("storage root %s belongs to deployment %q on Kafka cluster %s, not %q on %s: give each deployment a root of its own",
			env.Store.URL("."), owner.Name, owner.ClusterID, mine.Name, mine.ClusterID)
	}
	return nil
}

// once stores a document unless there is one, and returns the one that stands. A folder cannot be
// renamed onto a full one, so of several writers exactly one wins.
func once[T any](s store.Store, dir string, document *T) (*T, error) {
	file := path.Base(dir) + ".json"
	if first, err := stored[T](s, dir); first != nil || err != nil {
		return first, err
	}
	temp := path.Join(layout.Scratch, rand.Text())
	err := s.MkdirAll(temp)
	if err == nil {
		err = s.MkdirAll(path.Dir(dir))
	}
	if err == nil {
		err = store.WriteFile(s, path.Join(temp, file), wire.Marshal(document))
	}
	if err == nil {
		err = s.Rename(temp, dir)
	}
	if errors.Is(err, fs.ErrExist) {
		err = s.RemoveAll(temp)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write to storage root %s: %w", s.URL("."), err)
	}
	first, err := stored[T](s, dir)
	if first == nil && err == nil {
		err = fmt.Errorf("%s lacks %s", s.URL(dir), file)
	}
	return first, err
}

// stored reads what once has written, or returns nil.
func stored[T any](s store.Store, dir string) (*T, error) {
	return store.Load[T](s, path.Join(dir, path.Base(dir)+".json"))
}
