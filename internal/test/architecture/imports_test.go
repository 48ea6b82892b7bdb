package architecture

import (
	"slices"
	"strings"
	"testing"
)

// layers runs from the top. A part may import itself and lower layers, but not its neighbours.
// Every package that is not named is shared, and lies below them all.
var layers = [][]string{
	{"cmd", "internal/test/bench"},
	{"internal/ops"},
	{"consumer", "gate", "sinks"},
}

func placeOf(path string) (layer int, part string) {
	for layer, parts := range layers {
		for _, part := range parts {
			if under(path, part) {
				return layer, part
			}
		}
	}
	return len(layers), "the shared packages"
}

func TestImportsRunOneWay(t *testing.T) {
	for _, p := range listPackages(t) {
		layer, part := placeOf(p.ImportPath)
		for _, imported := range p.Imports {
			if itsLayer, itsPart := placeOf(imported); itsPart != part && itsLayer <= layer {
				t.Errorf("%s imports %s, but %s may not depend on %s", short(p.ImportPath), short(imported), part, itsPart)
			}
		}
	}
}

func TestTheCoreIsFreeOfKafkaAndStorage(t *testing.T) {
	packages := listPackages(t)
	for _, core := range []string{"stats", "event", "gate/internal/machine"} {
		at := slices.IndexFunc(packages, func(p goPackage) bool { return p.ImportPath == module+core })
		if at < 0 {
			t.Fatalf("there is no package %s", core)
		}
		for _, dependency := range packages[at].Deps {
			if under(dependency, "internal/kafka", "internal/storage/store", "internal/storage/table", "github.com/twmb/franz-go", "github.com/colinmarc/hdfs") {
				t.Errorf("%s depends on %s, directly or through another package", core, short(dependency))
			}
		}
	}
}

func TestArrowStaysBehindTable(t *testing.T) {
	var importers []string
	for _, p := range listPackages(t) {
		if slices.ContainsFunc(p.Imports, func(path string) bool { return strings.HasPrefix(path, "github.com/apache/arrow") }) {
			importers = append(importers, short(p.ImportPath))
		}
	}
	if !slices.Equal(importers, []string{"internal/storage/table"}) {
		t.Errorf("Arrow is imported by %v, want internal/storage/table alone", importers)
	}
}
