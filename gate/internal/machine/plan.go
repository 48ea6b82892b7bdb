package machine

import (
	"time"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/stats"
)

// Action is what Step wants done: a *Plan, or a question, whose name begins with Ask. One about Kafka
// is answered with a Take method, and one about storage by filling in its Answer.
type Action any

// Plan is a decision. The caller stores it with the State, and carries it out before the next Step.
type Plan struct {
	// Quarantine is staged files that go to the quarantine of their QuarantinedIn. TooLate counts
	// those of their records that the consumers had taken for sound.
	Quarantine []wire.File
	TooLate    int64
	// Delete is files of purged hours, in staging or in another hour's quarantine. Dropped counts those of their
	// records that came after the purge.
	Delete  []wire.File
	Dropped int64
	// Discard is hours that hold only wrong dates, and whose statistics are to be emptied.
	Discard []hour.Hour
	Publish *Revision
}

// Revision is an hour as it is to be published, or purged if its manifest says so. Storage decides where
// things go: a file with no Path is still staged.
type Revision struct {
	Manifest *wire.Manifest
	// Figures is nil if they are as last published.
	Figures *Figures
	// Reload says that it adds records to an hour that was good.
	Reload bool
	// OnlyVerdict says that the revision was published as pending, and announced as ready then.
	OnlyVerdict bool
	// OnlyManifest says that the revision is published already, and that only its list of quarantined files changes.
	OnlyManifest bool
}

// Figures is an hour's detail.
type Figures struct {
	Rows []stats.Row `json:"rows"`
	Gaps wire.Gaps   `json:"gaps"`
}

// saveEvery bounds how much of the commits topic a new owner reads again.
const saveEvery = 5 * time.Minute

// Step returns the next action, or nil if there is nothing to do yet. After a question, give the Machine
// the answer and call Step again with the same time. A plan publishes one revision at most, so go on until nil.
func (m *Machine) Step(now time.Time) Action {
	if m.Source.Follow != nil && !m.asked.importer && now.Sub(m.importer.askedAt) >= min(5*time.Second, m.Source.Readiness.IdleAfter/4) {
		return AskImporter{}
	}
	for _, topic := range m.Partitions.dropUnlistedTopics(now) {
		m.Operator.notice("no running instance lists topic "+topic+", so hours no longer wait for it; if it is put back, it goes on where it stopped", now)
	}
	m.Partitions.prunePassings(&m.Hours)
	for _, h := range m.Partitions.takeCaughtUp(&m.Hours) {
		m.Hours.recount(h, 0, now)
	}
	for _, step := range []func(time.Time) Action{m.concludeNext, m.obeyNext, m.closeNext, m.reviseNext, m.purgeNext, m.saveIfDue} {
		if action := step(now); action != nil {
			return action
		}
	}
	m.asked = asked{}
	return nil
}

func (m *Machine) saveIfDue(now time.Time) Action {
	wait := saveEvery
	if len(m.next.Quarantine)+len(m.next.Delete) > 0 {
		wait = min(wait, m.Source.Readiness.IdleAfter/2)
	}
	if m.unsavedSince.IsZero() || now.Sub(m.unsavedSince) < wait {
		return nil
	}
	return m.Save()
}

// Save returns a plan that publishes nothing, so that the State is stored.
func (m *Machine) Save() *Plan { return m.plan(nil) }

func (m *Machine) plan(r *Revision) *Plan {
	plan := m.next
	if plan.Publish = r; r != nil {
		m.Hours.Revisions[r.Manifest.Hour] = r.Manifest.Revision
	}
	m.next, m.asked, m.unsavedSince = Plan{}, asked{}, time.Time{}
	return &plan
}
