package e2e

import (
	"regexp"
	"testing"

	"github.com/hourgate/hourgate/internal/wire"
)

func TestAJobThatOutgrowsItsMemoryLimitFailsAlone(t *testing.T) {
	r := newRig(t, 1)
	seen := writeIn(t, t.TempDir(), "seen", "")
	r.loaders(
		// tail keeps the whole of a line.
		object{"name": "greedy", "type": "command", "retries": 0, "memory_limit": "64MiB", "command": script(`(head -c 300000000 /dev/zero; sleep 600) | tail`)},
		object{"name": "refine", "type": "refine", "retries": 0, "memory_limit": "1GB",
			"configure": script(`echo "$GOMEMLIMIT $(cat /proc/self/oom_score_adj)" > "$1"; echo '{"properties": {}}'`, seen)},
	)
	r.send(make(fleet, 2).records(at(h0, 0), at(h0, 62))...)
	daemon := r.start()
	mentions(t, r.load("greedy", h0, wire.LoadFailed, 1).Error, "the job ran out of memory", "the loader's memory_limit is 64 MiB")
	equal(t, "rows", r.load("refine", h0, wire.LoadSucceeded, 1).Counts["rows"], 720)
	equal(t, "refine's GOMEMLIMIT and OOM score", textOf(t, seen), "800000000 1000\n")
	code, _ := daemon.get("/readyz")
	equal(t, "/readyz", code, 200)
}

func TestRefineOnManyCoresRunsInTheMemoryThatItAsksFor(t *testing.T) {
	r := newRig(t, 1)
	limited := func(name, limit string) object {
		return object{"name": name, "type": "refine", "retries": 0, "memory_limit": limit, "env": []string{"GOMAXPROCS=32"},
			"output": name + "/${source}/${year}/${month}/${day}/${hour}"}
	}
	r.loaders(limited("starved", "100MiB"))
	r.send(make(fleet, 2).records(at(h0, 0), at(h0, 62))...)
	daemon := r.start()
	refusal := r.load("starved", h0, wire.LoadFailed, 1).Error
	mentions(t, refusal, "the loader's memory_limit is 100 MiB, but refine needs at least")
	daemon.stop()

	r.loaders(limited("fed", regexp.MustCompile(`\d+MiB`).FindString(refusal)))
	r.start()
	equal(t, "rows", r.load("fed", h0, wire.LoadSucceeded, 1).Counts["rows"], 720)
}
