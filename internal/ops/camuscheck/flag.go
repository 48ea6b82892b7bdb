package camuscheck

import (
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/hourgate/hourgate/internal/storage/backend"
	"github.com/hourgate/hourgate/internal/storage/store"
)

// Outcome is what came of flagging an hour.
type Outcome string

const (
	flagged        Outcome = "flagged"
	alreadyFlagged Outcome = "already_flagged"
	wouldFlag      Outcome = "would_flag"
	noFolder       Outcome = "no_folder"
)

// flagger puts flags into the folders that Camus made, and makes nothing else.
type flagger struct {
	store  store.Store // Nil if Camus has not made the destination.
	url    string
	name   string
	dryRun bool
}

func openFlagger(hadoop site, destination string, o Options) (*flagger, error) {
	root, err := hadoop.qualify(destination)
	if err != nil {
		return nil, err
	}
	f := &flagger{name: o.Flag, dryRun: o.DryRun}
	if f.url, err = backend.RootURL(root); err != nil {
		return nil, err
	}
	if f.store, err = hadoop.open(root); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return f, nil
}

func (f *flagger) close() {
	if f.store != nil {
		_ = f.store.Close()
	}
}

func (f *flagger) flag(dir string) (Outcome, error) {
	if f.store == nil {
		return noFolder, nil
	}
	switch info, err := f.store.Stat(dir); {
	case errors.Is(err, fs.ErrNotExist), err == nil && !info.IsDir():
		return noFolder, nil
	case err != nil:
		return "", err
	}
	name := path.Join(dir, f.name)
	switch info, err := f.store.Stat(name); {
	case err == nil && info.IsDir():
		return "", fmt.Errorf("%s is a folder", f.store.URL(name))
	case err == nil:
		return alreadyFlagged, nil
	case !errors.Is(err, fs.ErrNotExist):
		return "", err
	case f.dryRun:
		return wouldFlag, nil
	}
	err := store.WriteFile(f.store, name, nil)
	if errors.Is(err, fs.ErrExist) { // Another checker was quicker.
		return alreadyFlagged, nil
	}
	return flagged, err
}
