package prepare

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

const adviceForAnotherRoot = "set storage.root to the deployment's own root, or give this deployment another name and an empty root"

// acceptedRoot is a storage root that this instance may use.
type acceptedRoot struct {
	deployment wire.Deployment
	// claim is the one that stands in Kafka. It has no ID if there is none.
	claim wire.Claim
	// inPlace says that the claim was made for this very location.
	inPlace bool
}

// inspectRoot refuses a root that Kafka's state does not belong to. It writes nothing.
func (d *Deployment) inspectRoot(ctx context.Context) (root acceptedRoot, err error) {
	cluster, err := d.Kafka.ID(ctx)
	if err != nil {
		return root, fmt.Errorf("ask Kafka for its cluster id: %w", err)
	}
	root.deployment = wire.Deployment{Name: d.Config.Name, ClusterID: cluster}
	if root.claim, err = d.standingClaim(ctx); err != nil {
		return root, err
	}
	for {
		refusal := d.judgeRoot(ctx, &root)
		// An instance that has started meanwhile may have changed what was looked at.
		before := root.claim.ID
		if root.claim, err = d.standingClaim(ctx); err != nil {
			return root, err
		} else if root.claim.ID == before {
			return root, refusal
		}
	}
}

func (d *Deployment) judgeRoot(ctx context.Context, root *acceptedRoot) error {
	owner, err := read[wire.Deployment](d.Store, fileIn(layout.Deployment))
	if err == nil && owner != nil {
		err = d.requireOwner(owner, root.deployment)
	}
	if err != nil {
		return err
	}
	here, err := d.location()
	if err != nil {
		return err
	}
	named := root.claim.ID != ""
	root.inPlace = named && root.claim.Location == here
	if named {
		switch held, err := d.holds(root.claim.ID); {
		case err != nil, held && root.inPlace:
			return err
		case !held && !root.inPlace:
			return d.otherRoot(root.claim)
		}
	}
	// The root has been moved or copied, has lost its id, or is not named in Kafka. Its content must show whose it is.
	used, sources, err := d.stateInKafka(ctx)
	if err != nil {
		return err
	}
	started, err := d.startedSources()
	if err != nil {
		return err
	}
	if len(sources) > 0 {
		started = slices.DeleteFunc(started, func(name string) bool { return !slices.Contains(sources, name) })
	}
	switch {
	case used && len(started) == 0:
		return fmt.Errorf("the name %q is in use on this Kafka cluster, and storage.root %s holds none of that deployment's sources: %s",
			d.Config.Name, here.URL, adviceForAnotherRoot)
	case !used && !named && owner == nil && len(started) > 0:
		return fmt.Errorf("%s is missing or damaged, and Kafka has no state under the name %q to show whose root this is: restore the file, or the name and kafka.brokers that the root was used with",
			d.Store.URL(fileIn(layout.Deployment)), d.Config.Name)
	}
	return d.requireCurrent(ctx, root, started)
}

func (d *Deployment) requireOwner(owner *wire.Deployment, mine wire.Deployment) error {
	if *owner == mine {
		return nil
	}
	key := "name"
	if owner.Name == mine.Name {
		key = "kafka.brokers"
	}
	return fmt.Errorf("storage root %s belongs to deployment %q on Kafka cluster %s, not %q on %s: restore %s, or give each deployment a storage.root of its own",
		d.Store.URL("."), owner.Name, owner.ClusterID, mine.Name, mine.ClusterID, key)
}

func (d *Deployment) otherRoot(claim wire.Claim) error {
	if claim.URL == d.Store.URL(".") && config.IsS3(claim.URL) {
		claim.URL += " (perhaps in another store: see storage.s3.endpoint)"
	}
	return fmt.Errorf("the name %q has belonged to the storage root with id %s since %s, when that was at %s, and storage.root %s lacks that id: %s",
		d.Config.Name, claim.ID, claim.At.Format(time.RFC3339), claim.URL, d.Store.URL("."), adviceForAnotherRoot)
}

// stateInKafka reports whether anything has been committed or announced under the deployment's name, and
// for which sources, also those that are not in the configuration.
func (d *Deployment) stateInKafka(ctx context.Context) (used bool, sources []string, err error) {
	topics, err := d.Kafka.Topics(ctx)
	if err != nil {
		return false, nil, err
	}
	for _, topic := range topics {
		source, ofSource := layout.SourceOf(d.Config.Name, topic)
		if !ofSource && topic != layout.EventsTopic(d.Config.Name) {
			continue
		}
		written, err := d.written(ctx, topic)
		if err != nil {
			return false, nil, err
		}
		if used = used || written; written && ofSource {
			sources = append(sources, source)
		}
	}
	return used, sources, nil
}

// startedSources returns the sources that have ever started in the root.
func (d *Deployment) startedSources() (started []string, err error) {
	folders, err := store.ListOrNone(d.Store, layout.Sources)
	if err != nil {
		return nil, err
	}
	for _, folder := range folders {
		if !folder.IsDir() {
			continue
		}
		names := d.names(folder.Name())
		if found, err := anyExists(d.Store, names.Origin(), copyOf(names.Origin()), names.Cursors(), names.Manifests()); err != nil {
			return nil, err
		} else if found {
			started = append(started, folder.Name())
		}
	}
	return started, nil
}

func anyExists(s store.Store, names ...string) (bool, error) {
	for _, name := range names {
		if found, err := store.Exists(s, name); found || err != nil {
			return found, err
		}
	}
	return false, nil
}
