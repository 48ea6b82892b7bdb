package e2e

import (
	"path"
	"slices"
	"testing"

	"github.com/hourgate/hourgate/event"
)

func TestAnAcceptCoversOnlyTheFlawsThatItSaw(t *testing.T) {
	r := newRig(t, 2).loadedHour()
	stray, segment := path.Join(r.names.Raw(h0), "copy.json"), r.first.Files[0].Name
	r.overwrite(stray, []byte("{}\n"))
	r.fails(r.rule("recheck", h0), "coverage", "copy.json")
	accepted := r.rule("accept", h0)
	equal(t, "verdict", accepted.Verdict(), event.Good)

	r.takeAway(stray)
	r.takeAway(segment)
	r.send(r.late)
	r.fails(r.verdict(h0, accepted.Revision+1), "coverage", path.Base(segment))
}

// A folder in its place stands for a file whose blocks are lost.
func TestASegmentThatCannotBeReadFailsOnlyItsOwnHour(t *testing.T) {
	r := newRig(t, 2).loadedHour()
	segment := r.first.Files[0].Name
	r.daemon.stop()
	r.takeAway(r.names.Sets(h0))
	r.takeAway(segment)
	must(t, r.store.MkdirAll(segment))
	r.start()
	r.fails(r.rule("recheck", h0), "coverage", path.Base(segment))
	r.nextHourIsGood()
}

func TestALostManifestIsRepairedWithItsQuarantineFiles(t *testing.T) {
	r := newRig(t, 1)
	hosts := make(fleet, 3)
	r.send(slices.Concat(hosts.records(at(h0, 0), at(h0, 30)), []string{"junk"}, hosts.records(at(h0, 30), at(h0, 62)))...)
	r.start()
	first := r.verdict(h0, 1)
	r.overwrite(r.names.Manifest(h0, 1), nil)
	m := r.rule("recheck", h0)
	equal(t, "messages in quarantine", m.Quarantined(), 1)
	equal(t, "checksum", m.Quarantine[0].Checksum, first.Quarantine[0].Checksum)
	r.says(0, "sound", "verify", "text", h0.String())
}

func TestAnAcceptNamesDamageThatNobodyHadSeen(t *testing.T) {
	r := newRig(t, 2).loadedHour()
	segment := r.first.Files[0].Name
	r.rule("reject", h0)
	r.takeAway(segment)
	r.fails(r.rule("accept", h0), "coverage", path.Base(segment))
	equal(t, "verdict of a second accept", r.rule("accept", h0).Verdict(), event.Good)
}

func TestARecheckFindsAChangedByteAndCountsWhatIsLeft(t *testing.T) {
	r := newRig(t, 2).loadedHour()
	f := r.first.Files[0]
	data := r.takeAway(f.Name)
	data[len(data)/2]++
	r.overwrite(f.Name, data)
	m := r.rule("recheck", h0)
	r.fails(m, "coverage", "checksum")
	equal(t, "records", m.Stats.CountActual, 1079-f.Records)
}

func TestAFlagCannotChangeItsMeaning(t *testing.T) {
	r := newRig(t, 1)
	r.source = ", flags: {ready: [_SUCCESS]}"
	r.loadedHour().daemon.stop()
	r.source = ", flags: {ready: [_READY], good: [_SUCCESS]}"
	r.says(2, "flags.good has _SUCCESS", "config", "check", "--connect")
}
