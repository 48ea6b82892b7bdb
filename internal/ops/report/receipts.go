package report

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/catalog"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/internal/words"
)

// storedLoad is what a receipt says, whatever has happened to its hour since.
type storedLoad struct {
	Loader   string         `json:"loader"`
	State    wire.LoadState `json:"state"`
	Warnings int            `json:"warnings,omitempty"` // How many. The hour's own answer has the sentences.
	Revision int            `json:"revision"`
}

// receipt is the little that is kept of a wire.Receipt.
type receipt struct {
	storedLoad
	digest  string
	rerun   bool
	retryAt time.Time
	// changedAt is when the last attempt began or ended, or when a rerun was asked for.
	changedAt time.Time
	// message is the last attempt's error, its reason to skip, or its first warning. For a damaged file it is that error.
	message string
}

func isDaily(l config.Loader) bool { return l.Every == config.EveryDay }

// loadProgress returns the loaders' progress, with the first hour of each loader that has one.
func (r Reader) loadProgress() (*wire.LoadProgress, error) {
	if len(r.loaders) == 0 {
		return &wire.LoadProgress{}, nil
	}
	progress, err := store.Load[wire.LoadProgress](r.catalog.Store, r.catalog.Names.LoadProgress())
	if errors.Is(err, store.ErrDamaged) {
		progress = &wire.LoadProgress{First: map[string]hour.Hour{}}
	} else if progress == nil || len(progress.First) == 0 { // A source's first loaders get every hour.
		return &wire.LoadProgress{}, err
	}
	for _, l := range r.loaders {
		if _, known := progress.First[l.Name]; known {
			continue
		} else if latest, err := r.catalog.Recent(1); err != nil {
			return nil, err
		} else if len(latest) > 0 { // That is where a loader that was added later will begin.
			progress.First[l.Name] = latest[0].Hour
		}
	}
	return progress, nil
}

// addLoads gives the ready hours of one day, newest first, their loaders' states.
func (r Reader) addLoads(day []Summary, progress *wire.LoadProgress) error {
	if len(day) == 0 {
		return nil
	}
	works := map[string]map[hour.Hour]*work{} // By loader, and by the last hour of the load.
	for i := range r.loaders {
		l := &r.loaders[i]
		files, err := store.ListOrNone(r.catalog.Store, path.Dir(r.catalog.Names.Receipt(l.Name, day[0].Hour)))
		if err != nil {
			return err
		}
		works[l.Name] = map[hour.Hour]*work{}
		for at, s := range day {
			w, hours := &work{loader: l, span: l.SpanOf(s.Hour), progress: progress}, day[at:at+1]
			if works[l.Name][w.span.Last] != nil {
				continue
			} else if isDaily(*l) {
				hours = day
			}
			if first, known := progress.First[l.Name]; known && l.Since == nil {
				w.first = &first
			}
			if w.receipt, err = r.receipt(l.Name, w.span.Last, files); err != nil {
				return err
			}
			if w.input, err = r.input(hours, w); err != nil {
				return err
			}
			works[l.Name][w.span.Last] = w
		}
	}
	for i := range day {
		for _, l := range r.loaders {
			w := works[l.Name][l.SpanOf(day[i].Hour).Last]
			if day[i].Loaders = append(day[i].Loaders, w.present(works, r)); w.receipt != nil && w.receipt.State != LoadUnknown {
				day[i].Loads = append(day[i].Loads, w.receipt.storedLoad)
			}
		}
	}
	return nil
}

// receipt returns nil unless the listing of the day's receipts has the hour's.
func (r Reader) receipt(loader string, h hour.Hour, files []fs.FileInfo) (*receipt, error) {
	name := r.catalog.Names.Receipt(loader, h)
	base := path.Base(name)
	at := slices.IndexFunc(files, func(file fs.FileInfo) bool { return file.Name() == base })
	if at < 0 {
		return nil, nil
	}
	kept, err := r.memory.receipts.recall(name, versionOf(files[at]), func() (*receipt, error) {
		full, err := r.catalog.Receipt(loader, h)
		if full == nil {
			return nil, err
		}
		kept := &receipt{
			storedLoad: storedLoad{Loader: loader, State: full.State, Warnings: len(full.Warnings()), Revision: full.Revision},
			digest:     full.Digest, rerun: full.Rerun, retryAt: full.RetryAt,
		}
		if last := full.Last(); last != nil {
			kept.changedAt, kept.message = later(last.Started, last.Ended), Gist(last.Error+last.Skipped)
		}
		if kept.Warnings > 0 {
			kept.message = Gist(words.Some(full.Warnings()[:1], kept.Warnings, "; "))
		}
		if kept.rerun || kept.changedAt.IsZero() {
			kept.changedAt = files[at].ModTime()
		}
		return kept, nil
	})
	if errors.Is(err, store.ErrDamaged) {
		return &receipt{storedLoad: storedLoad{State: LoadUnknown}, message: err.Error()}, nil
	}
	return kept, err
}

// input is what a load would be given now.
type input struct {
	verdict   event.Verdict
	purged    bool
	revision  int
	digest    string
	changedAt time.Time
}

// input returns nil unless every hour of the load is ready and can be read.
func (r Reader) input(hours []Summary, w *work) (*input, error) {
	if int64(len(hours)) < w.span.Len() || slices.ContainsFunc(hours, func(s Summary) bool { return s.Error != "" }) {
		return nil, nil
	}
	last := hours[0]
	in, sum := &input{verdict: event.Good, revision: last.entry.Revision, digest: last.digest}, version{}
	for _, s := range hours {
		if verdict := event.Verdict(s.State); verdict != event.Good && in.verdict != event.Bad {
			in.verdict = verdict
		}
		in.purged, in.changedAt = in.purged || s.Purged, later(in.changedAt, s.ChangedAt)
		sum = version{sum.modified + s.entry.Modified.UnixNano(), sum.size + s.entry.Size + int64(s.entry.Revision)}
	}
	if len(hours) == 1 || w.receipt == nil { // A day's digest takes its manifests, and only a receipt is compared with it.
		return in, nil
	}
	var err error
	in.digest, err = r.memory.days.recall(r.catalog.Names.Manifest(last.Hour, 0), sum, func() (_ string, err error) {
		manifests := make([]*wire.Manifest, len(hours))
		for i, s := range hours {
			if manifests[i], err = r.manifest(s.entry); err != nil {
				return "", err
			}
		}
		return catalog.Together(manifests).Digest(), nil
	})
	return in, err
}
