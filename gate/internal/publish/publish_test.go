package publish

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/gate/internal/check"
	"github.com/hourgate/hourgate/gate/internal/machine"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/catalog"
	"github.com/hourgate/hourgate/internal/storage/fence"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/memstore"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

const noon = hour.Hour(490_000)

type rig struct {
	*testing.T
	*Publisher
	decisions int
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func newRig(t *testing.T) *rig {
	source := new(config.DefaultSource("text"))
	r := &rig{T: t, Publisher: &Publisher{
		Settings: machine.Settings{Source: source}, FlagRoles: map[string]string{},
		Catalog: catalog.Catalog{Store: memstore.New("/", time.Now), Names: layout.For("test", source)},
	}}
	r.must(r.Store.MkdirAll(r.Names.Staging()))
	r.Fence = r.claim()
	return r
}

func (r *rig) claim() fence.Fence {
	f, err := fence.Claim(r.Store, r.Names.Fences("gate"))
	r.must(err)
	return f
}

func (r *rig) stage(name string) wire.File {
	f := wire.File{Name: path.Join(r.Names.Staging(), name), Records: 1, Bytes: 3}
	r.must(store.WriteFile(r.Store, f.Name, []byte("{}\n")))
	return f
}

// revise prepares the revision after one, which may be nil, with more files.
func (r *rig) revise(previous *wire.Manifest, more ...wire.File) *Change {
	m := previous.Copy("text", noon)
	m.Revision, m.Files = m.Revision+1, append(m.Files, more...)
	m.Stats.CountActual, m.Checks = wire.Records(m.Files), []event.Check{check.Coverage(r.Source, m)}
	check.Conclude(m, time.Now())
	return r.Prepare(&machine.Plan{Publish: &machine.Revision{Manifest: m, Figures: &machine.Figures{}}}, nil)
}

func (r *rig) apply(c *Change) error {
	return r.Apply(c, func() error { r.decisions++; return nil })
}

func (r *rig) expect(dir, want string) {
	r.Helper()
	sizes, err := store.Sizes(r.Store, dir)
	if got := strings.Join(slices.Sorted(maps.Keys(sizes)), " "); err != nil || got != want {
		r.Errorf("%s holds %q, %v; want %q", dir, got, err, want)
	}
}

func TestAChangeCanBeRepeated(t *testing.T) {
	r := newRig(t)
	c := r.revise(nil, r.stage("a"))
	for range 2 {
		r.must(r.apply(c))
		r.expect(r.Names.Raw(noon), "_CHECKED _GOOD _PARTITIONED a")
		r.expect(r.Names.Staging(), "")
	}
	m, err := r.Latest(noon)
	if r.must(err); m.Files[0].Path != r.Store.URL(path.Join(r.Names.Raw(noon), "a")) || r.decisions != 0 {
		t.Errorf("the manifest lists %+v, after %d more decisions", m.Files, r.decisions)
	}
	if got := fmt.Sprint(c.Events[0].Type, " ", c.Events[1].Type); got != "hourgate.partition-ready hourgate.partition-good" {
		t.Errorf("the events are %s", got)
	}
}

func TestAFolderThatDiffersGetsNoGoodFlag(t *testing.T) {
	for want, damage := range map[string]func(r *rig, name string) error{
		"is missing":          func(r *rig, name string) error { return r.Store.RemoveAll(name) },
		"has 1 bytes":         func(r *rig, name string) error { return r.Fence.Write(name, []byte("{")) },
		"not in the manifest": func(r *rig, name string) error { return r.Fence.Write(name+".copy", nil) },
	} {
		r := newRig(t)
		first := r.revise(nil, r.stage("a"))
		r.must(errors.Join(r.apply(first), damage(r, first.Publish.Manifest.Files[0].Name)))
		c := r.revise(first.Publish.Manifest, r.stage("b"))
		r.must(r.apply(c))
		_, err := r.Store.Stat(path.Join(r.Names.Raw(noon), "_GOOD"))
		if e := c.Events[1]; err == nil || r.decisions != 1 || e.Type != event.PartitionBad || !strings.Contains(e.Data.Checks[0].Message, want) {
			t.Errorf("%s: _GOOD gives %v after %d more decisions, and the event is %+v", want, err, r.decisions, e)
		}
	}
}

func TestAFlagOfAnEarlierConfigurationIsLowered(t *testing.T) {
	r := newRig(t)
	first := r.revise(nil, r.stage("a"))
	r.must(r.apply(first))
	r.Source.Flags.Good = []string{"_SUCCESS"}
	r.must(r.apply(r.revise(first.Publish.Manifest)))
	r.expect(r.Names.Raw(noon), "_CHECKED _PARTITIONED _SUCCESS a")
}

func TestADeposedOwnerRaisesNoFlag(t *testing.T) {
	r := newRig(t)
	c := r.revise(nil, r.stage("a"))
	r.claim()
	if err := r.apply(c); !errors.Is(err, fence.ErrLost) {
		t.Errorf("got %v", err)
	}
	r.expect(r.Names.Raw(noon), "")
}

func TestQuarantineAndPurge(t *testing.T) {
	r := newRig(t)
	junk := r.stage("junk")
	junk.QuarantinedIn = noon - 1
	r.must(r.apply(r.Prepare(&machine.Plan{Quarantine: []wire.File{junk}}, nil)))
	r.expect(r.Names.Quarantine(noon-1), "junk")
	c := r.revise(&wire.Manifest{Hour: noon, Quarantine: []wire.File{junk}}, r.stage("a"))
	r.must(r.apply(c))

	purged := c.Publish.Manifest.Copy("text", noon)
	purged.PurgedAt = time.Now()
	c = r.Prepare(&machine.Plan{Publish: &machine.Revision{Manifest: purged}}, nil)
	r.must(r.apply(c))
	r.expect(r.Names.Quarantine(noon-1), "")
	r.expect(r.Names.Raw(noon), "")
	if m, err := r.Latest(noon); err != nil || m.PurgedAt.IsZero() || len(c.Events) > 0 {
		t.Errorf("got %+v, %v, and %d events", m, err, len(c.Events))
	}
}
