package architecture

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"
)

const module = "github.com/hourgate/hourgate/"

// goPackage leaves out tests, which may import anything.
type goPackage struct {
	ImportPath, Name, Dir  string
	GoFiles, Imports, Deps []string
}

func listPackages(t *testing.T) (packages []goPackage) {
	t.Helper()
	list := exec.CommandContext(t.Context(), "go", "list", "-json=ImportPath,Name,Dir,GoFiles,Imports,Deps", "./...")
	list.Dir, list.Stderr = "../../..", os.Stderr
	out, err := list.Output()
	if err != nil {
		t.Fatalf("go list: %v", err)
	}
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var p goPackage
		if err := decoder.Decode(&p); err != nil {
			t.Fatal(err)
		}
		if !strings.HasPrefix(p.ImportPath, module) {
			t.Fatalf("%s is not in the module %s", p.ImportPath, module)
		}
		packages = append(packages, p)
	}
	return packages
}

// under reports whether a package is one of the roots, or below one.
func under(path string, roots ...string) bool {
	for _, root := range roots {
		if strings.HasPrefix(short(path)+"/", root+"/") {
			return true
		}
	}
	return false
}

func short(path string) string { return strings.TrimPrefix(path, module) }
