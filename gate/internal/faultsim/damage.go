package main

import (
	"encoding/json"
	"fmt"
	"path"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

// damageSomething deletes, truncates or adds a file. Often a command then has the gate look at its hour.
func (w *world) damageSomething() {
	h := hour.OfUnix(w.faults.between(w.fleet.life.from, w.second()))
	if w.faults.percent(40) {
		h = w.oracle.oldestOpen() - hour.Hour(w.faults.IntN(2))
	}
	pick(w.faults, w.damageSegment, w.damageSegment, w.damageSegment, w.damageManifest, w.damageManifest,
		w.damageSets, w.damageSets, w.damageCheckpoint, w.damageSummary, w.strayFile)(h)
	for at := w.second(); w.faults.percent(55); {
		at += w.faults.between(0, 40*minute)
		w.schedule(at, func() { w.command(pick(w.faults, wire.Recheck, wire.Recheck, wire.Accept), h) })
	}
}

// damage reports whether there was such a file.
func (w *world) damage(name string) bool {
	data, err := w.root.Bytes(name)
	if err != nil || len(data) == 0 {
		return false
	}
	must(w.root.RemoveAll(name))
	if w.faults.percent(50) {
		w.log("the operator deletes %s", short(name))
		return true
	}
	left := pick(w.faults, 0, len(data)/2)
	w.log("the operator cuts %s from %d bytes to %d", short(name), len(data), left)
	must(store.WriteFile(w.root, name, data[:left]))
	return true
}

// must is for what cannot fail in a store that nothing else is using.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

func (w *world) damageSegment(h hour.Hour) {
	var candidates []*segment
	for _, s := range w.oracle.hour(h).segments {
		if !s.refused && s.path != "" && !s.inQuarantine() {
			candidates = append(candidates, s)
		}
	}
	if len(candidates) == 0 {
		return
	}
	if s := pick(w.faults, candidates...); w.damage(s.path) {
		w.oracle.segmentDamaged(s)
	}
}

func (w *world) damageManifest(h hour.Hour) {
	latest := w.oracle.hour(h).latest
	if latest == nil {
		return
	}
	for revision := pick(w.faults, 1, latest.Revision); revision <= latest.Revision; revision++ {
		if w.damage(w.names.Manifest(h, revision)) {
			w.oracle.hour(h).manifestDamaged = w.moment()
		}
	}
}

func (w *world) damageSets(h hour.Hour) {
	if w.damage(w.names.Sets(h)) {
		w.oracle.hour(h).setsDamaged = true
	}
}

// damageCheckpoint leaves one whole copy. With none, the gate refuses to go on.
func (w *world) damageCheckpoint(hour.Hour) {
	copies := []string{w.names.Checkpoint(), w.names.CheckpointCopy()}
	which := w.faults.IntN(2)
	if other, _ := w.root.Bytes(copies[1-which]); json.Valid(other) && w.damage(copies[which]) && w.faults.percent(70) {
		w.schedule(w.second(), func() {
			if p := w.gateOwner; p != nil {
				_ = crash(p, "before it writes another checkpoint")
			}
		})
	}
}

func (w *world) damageSummary(hour.Hour) {
	w.damage(pick(w.faults, w.names.Status(), w.names.Cursors()))
}

// strayFile adds a file to an hour's folder, and may take it away later. Hadoop ignores some names.
func (w *world) strayFile(h hour.Hour) {
	w.files++
	name := path.Join(folderOf(h), fmt.Sprintf(pick(w.faults, "copy-%d.json.gz", "notes-%d.txt", "_notes-%d", ".copy-%d.crc"), w.files))
	w.log("the operator adds %s", name)
	must(w.root.MkdirAll(path.Dir(name)))
	must(store.WriteFile(w.root, name, compress([]byte("{}\n"))))
	w.oracle.strayChanged(h, path.Base(name))
	if w.faults.percent(30) {
		w.schedule(w.second()+w.faults.between(minute, hours), func() {
			w.log("the operator deletes %s", name)
			must(w.root.RemoveAll(name))
			w.oracle.strayChanged(h, path.Base(name))
		})
	}
}
