package prepare

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/role"
	"github.com/hourgate/hourgate/internal/storage/catalog"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

const (
	// A running instance writes to its root at least every longestPeriod, so this is long enough to see it.
	lookFor   = longestPeriod + 10*time.Second
	lookEvery = 250 * time.Millisecond
)

// checkpoint is the part of the gate's checkpoint that says how far it has come, with which flags and staged files.
type checkpoint struct {
	Number  int64                `json:"number"`
	Commits wire.CommitsPosition `json:"commits"`
	State   struct {
		FlagRoles map[string]string `json:"flag_roles"`
		Hours     map[hour.Hour]struct {
			Staged []wire.File `json:"staged"`
		} `json:"hours"`
	} `json:"state"`
}

// checkpoint returns the later of the gate's two copies, or nil if neither can be read.
func (d *Deployment) checkpoint(names layout.Source) (later *checkpoint, err error) {
	for _, name := range []string{names.Checkpoint(), names.CheckpointCopy()} {
		if c, err := read[checkpoint](d.Store, name); err != nil {
			return nil, err
		} else if c != nil && (later == nil || c.Number > later.Number) {
			later = c
		}
	}
	return later, nil
}

// requireCurrent refuses a copy of the root that is out of date, or whose original is still in use.
func (d *Deployment) requireCurrent(ctx context.Context, root *acceptedRoot, sources []string) error {
	for _, source := range sources {
		if err := d.requireAnnounced(ctx, source, true); err != nil {
			return err
		}
	}
	if root.inPlace {
		return nil
	}
	if seen, err := d.watchInstances(ctx, root.claim, sources); seen || err != nil {
		return err
	}
	for _, source := range sources {
		if err := d.requireLastCommit(ctx, source, root.claim); err != nil {
			return err
		}
		if root.claim.ID != "" {
			if err := d.requireWholeCopy(ctx, d.names(source)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *Deployment) outOfDate(lack string) error {
	return fmt.Errorf("storage.root %s is an out-of-date copy of the root of deployment %q: %s. Stop every instance and copy the root again, or %s",
		d.Store.URL("."), d.Config.Name, lack, adviceForAnotherRoot)
}

// requireAnnounced refuses a root whose checkpoint is older than the source's events. A checkpoint that is
// lost or damaged is the gate's to deal with, unless the root is in doubt and has no manifest either.
func (d *Deployment) requireAnnounced(ctx context.Context, source string, inDoubt bool) error {
	names := d.names(source)
	// The gate stores a checkpoint before it announces it, so the group offset is read first.
	groupOffsets, err := d.Kafka.GroupOffsets(ctx, names.Group(role.Gate), []string{names.CommitsTopic()})
	if err != nil {
		return err
	}
	announced, _ := strconv.ParseInt(groupOffsets[wire.Partition{Topic: names.CommitsTopic()}].Metadata, 10, 64)
	if announced == 0 {
		return nil
	}
	stored, err := d.checkpoint(names)
	if err != nil {
		return err
	}
	current := stored == nil || stored.Number >= announced
	if stored == nil && inDoubt {
		if current, err = store.Exists(d.Store, names.Manifests()); err != nil {
			return err
		}
	}
	if !current {
		return d.outOfDate(names.Checkpoint() + " is missing or older than the events that were announced")
	}
	return nil
}

// watchInstances waits until the running instances are seen to write to this root, or until none runs. It
// also returns, as if it had seen one, when another instance has made a claim.
func (d *Deployment) watchInstances(ctx context.Context, claim wire.Claim, sources []string) (seen bool, err error) {
	before, err := d.lastWrites(sources)
	if err != nil {
		return false, err
	}
	for waited := time.Duration(0); ; waited += lookEvery {
		groups, err := d.Kafka.ActiveGroups(ctx)
		at := slices.IndexFunc(groups, d.isOwnGroup)
		if at < 0 || err != nil {
			return false, err
		}
		if waited == 0 {
			d.Log.Info("waiting to see the running instances write to this storage root", "root", d.Store.URL("."), "at_most", lookFor)
		} else if waited >= lookFor {
			return false, fmt.Errorf("deployment %q is running (group %s has members), but has not written to storage.root %s for %s, so that is a copy: to move the root, stop every instance first; otherwise %s",
				d.Config.Name, groups[at], d.Store.URL("."), lookFor, adviceForAnotherRoot)
		}
		if err := d.sleep(ctx, lookEvery); err != nil {
			return false, err
		}
		if now, err := d.lastWrites(sources); err != nil || !slices.EqualFunc(now, before, time.Time.Equal) {
			return true, err
		}
		if standing, err := d.standingClaim(ctx); err != nil || standing.ID != claim.ID {
			return true, err
		}
	}
}

func (d *Deployment) isOwnGroup(group string) bool {
	return slices.ContainsFunc([]string{role.Consumer, role.Gate, role.Sinks}, func(r string) bool {
		return strings.HasPrefix(group, d.names("").Group(r))
	})
}

// lastWrites returns the times of what running instances keep changing: every instance probes the
// scratch folder, and a gate rewrites its status.
func (d *Deployment) lastWrites(sources []string) ([]time.Time, error) {
	names := []string{store.Probed(d.Store, layout.Scratch)}
	for _, source := range sources {
		names = append(names, d.names(source).Status())
	}
	times := make([]time.Time, len(names))
	for i, name := range names {
		if info, err := d.Store.Stat(name); err == nil {
			times[i] = info.ModTime()
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return times, nil
}

// requireLastCommit refuses a root that was copied before the source's last commit. No gate may be running.
func (d *Deployment) requireLastCommit(ctx context.Context, source string, claim wire.Claim) error {
	names := d.names(source)
	if written, err := d.written(ctx, names.CommitsTopic()); !written || err != nil {
		return err
	}
	stored, err := d.checkpoint(names)
	if err != nil {
		return err
	}
	// With no checkpoint to say so, a file that is not in staging may have been published.
	if published, err := store.Exists(d.Store, names.Manifests()); err != nil || stored == nil && published {
		return err
	}
	if claim.ID == "" && d.publishedHere(names) { // The root has not moved, so a file that it lacks was deleted.
		return nil
	}
	var from wire.CommitsPosition
	if stored != nil {
		from = stored.Commits
	}
	var last []string
	err = d.Kafka.Messages(ctx, names.CommitsTopic(), from, func(m *wire.Message) error {
		if c := m.Commit; c != nil && len(c.Segments) > 0 && !c.Segments[0].Followed {
			last = nil
			for _, s := range c.Segments {
				last = append(last, s.File.Name)
			}
		}
		return nil
	})
	if len(last) == 0 || err != nil {
		return err
	}
	if found, err := anyExists(d.Store, last...); found || err != nil {
		return err
	}
	return d.outOfDate("it lacks " + last[0] + ", which was committed")
}

// publishedHere reports whether the source's latest hour was published under the root's present URL.
func (d *Deployment) publishedHere(names layout.Source) bool {
	c := catalog.Catalog{Store: d.Store, Names: names}
	latest, _ := c.Recent(1)
	if len(latest) == 0 {
		return false
	}
	m, _ := c.Manifest(latest[0].Hour, latest[0].Revision)
	return m != nil && slices.ContainsFunc(m.Files, func(f wire.File) bool { return f.Path == d.Store.URL(f.Name) })
}
