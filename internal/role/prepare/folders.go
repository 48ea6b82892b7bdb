package prepare

import (
	"errors"
	"fmt"
	"path"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

// checkFolders refuses a path, or a loader's output, that could share a folder with the path of another
// source that has started in the root. The configuration cannot show that once the other source has
// been renamed or removed.
//
// A source holds its path from the moment that its origin has a copy. The first release made no copies,
// and let sources share a path. Of such sources, the first to start again keeps it.
func (d *Deployment) checkFolders(source *config.Source, isNew bool) error {
	started, err := d.startedSources()
	if err != nil {
		return err
	}
	for _, name := range started {
		if name == source.Name {
			continue
		}
		dir := d.names(name).Origin()
		origin, err := readEither[wire.Origin](d.Store, dir)
		if err != nil {
			return err
		} else if origin == nil {
			continue
		}
		other := &config.Source{Name: name, Path: origin.Path}
		advice := fmt.Sprintf("If the files of %s are no longer needed, delete them and %s", name, d.Store.URL(path.Join(layout.Sources, name)))
		for _, l := range d.Config.LoadersOf(source.Name) {
			if l.OutputPath() != "" && other.SharesFolders(&config.Source{Name: source.Name, Path: l.OutputPath()}) {
				return fmt.Errorf("the output of loader %s would replace folders of source %s, whose path is %s: choose another output. %s", l.Name, name, origin.Path, advice)
			}
		}
		if !other.SharesFolders(source) {
			continue
		}
		if held, err := store.Exists(d.Store, copyOf(dir)); err != nil {
			return err
		} else if held || isNew {
			return fmt.Errorf("its path %s would share folders with source %s, which was started in this root with path %s: restore the source's name, or choose another path. %s",
				source.Path, name, origin.Path, advice)
		}
	}
	return nil
}

// holdPath stores the origin's copy. It looks at the other sources again afterwards, so that of two
// that start at once with one path, at most one goes on.
func (d *Deployment) holdPath(source *config.Source, origin *wire.Origin) error {
	dir := d.names(source.Name).Origin()
	held, err := store.Exists(d.Store, copyOf(dir))
	if err == nil {
		err = keepBoth(d.Store, dir, origin)
	}
	if held || err != nil {
		return err
	}
	if err := d.checkFolders(source, false); err != nil {
		return errors.Join(err, d.Store.RemoveAll(copyOf(dir)))
	}
	return nil
}
