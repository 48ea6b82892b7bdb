package measure

import (
	"errors"
	"io/fs"
	"log/slog"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/gate/internal/check"
	"github.com/hourgate/hourgate/gate/internal/machine"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/catalog"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

// Baselines returns what the drift check compares an hour with. It is for a caller that is no gate.
func Baselines(c catalog.Catalog, source *config.Source, h hour.Hour, log *slog.Logger) (check.Baselines, error) {
	return (&Measurer{Options: Options{Settings: machine.Settings{Source: source}, Catalog: c, Log: log}}).baselines(h)
}

func (m *Measurer) baselines(h hour.Hour) (past check.Baselines, err error) {
	for i := range past {
		_, row, err := m.baseline(h - hour.Hour(i+1)*hour.Week)
		if err != nil {
			return past, err
		}
		if row != nil {
			past[i] = row.CountUnique
		}
	}
	return past, nil
}

// baseline returns an earlier hour's figures for comparison, or nil if the hour was empty or incomplete. The
// manifest is nil if the figures come from the imported history.
func (m *Measurer) baseline(h hour.Hour) (manifest *wire.Manifest, row *event.Stats, err error) {
	if manifest, _, err = m.readable(h); err != nil {
		return nil, nil, err
	}
	if manifest != nil && manifest.Stats.CountActual > 0 && check.HasAllItsRecords(m.Source, manifest) {
		row = &manifest.Stats
	} else { // The imported history may have the whole hour.
		manifest = nil
		row, err = m.imported(h)
	}
	if row == nil || check.Grade(m.Source.Checks.Loss, row.PercentMissing) == event.Fail {
		return nil, nil, err
	}
	return manifest, row, nil
}

// imported returns the figures that `history import` gave for an hour, or nil. It parses the history again
// only when its file has changed, since that may hold years.
func (m *Measurer) imported(h hour.Hour) (*event.Stats, error) {
	file, err := m.Store.Stat(m.Names.History())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if last := m.historyFile; last == nil || last.Size() != file.Size() || !last.ModTime().Equal(file.ModTime()) {
		if m.history, err = m.History(); errors.Is(err, store.ErrDamaged) {
			m.Log.Warn("the imported history gives no baselines until it is deleted and imported again", "error", err)
		} else if err != nil {
			return nil, err
		}
		m.historyFile = file
	}
	if row, ok := m.history[h]; ok {
		return &row, nil
	}
	return nil, nil
}
