package architecture

import (
	"flag"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const pinned = "testdata/api.txt"

var update = flag.Bool("update", false, "rewrite "+pinned)

func TestThePublicAPIIsAsPinned(t *testing.T) {
	var got []string
	for _, p := range listPackages(t) {
		if p.Name == "main" || strings.Contains(p.ImportPath+"/", "/internal/") {
			continue
		}
		for _, name := range p.GoFiles {
			for _, line := range exports(t, filepath.Join(p.Dir, name)) {
				got = append(got, short(p.ImportPath)+": "+line)
			}
		}
	}
	slices.Sort(got)
	if *update {
		if err := os.WriteFile(pinned, []byte(strings.Join(got, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	data, err := os.ReadFile(pinned)
	if err != nil {
		t.Fatal(err)
	}
	want := strings.Split(strings.TrimSpace(string(data)), "\n")
	for _, line := range want {
		if !slices.Contains(got, line) {
			t.Errorf("gone, which breaks its users:\n- %s", line)
		}
	}
	for _, line := range got {
		if !slices.Contains(want, line) {
			t.Errorf("new; if it is to be promised for good, run with -update:\n+ %s", line)
		}
	}
}

// exports gives a line for each exported function, method, type, field, constant and variable.
func exports(t *testing.T, name string) (lines []string) {
	t.Helper()
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, name, nil, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	spell := func(node ast.Node) string {
		var text strings.Builder
		if err := format.Node(&text, files, node); err != nil {
			t.Fatal(err)
		}
		return strings.Join(strings.Fields(text.String()), " ")
	}
	ast.FileExports(file)
	for _, declaration := range file.Decls {
		switch d := declaration.(type) {
		case *ast.FuncDecl:
			if d.Recv == nil || token.IsExported(strings.TrimPrefix(spell(d.Recv.List[0].Type), "*")) {
				d.Body = nil
				lines = append(lines, spell(d))
			}
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				if owner, fields := structOf(spec); owner != "" {
					lines = append(lines, "type "+owner+" struct")
					lines = append(lines, fieldLines(owner, fields, spell)...)
				} else {
					lines = append(lines, d.Tok.String()+" "+spell(spec))
				}
			}
		}
	}
	return lines
}

func structOf(spec ast.Spec) (name string, fields []*ast.Field) {
	if named, ok := spec.(*ast.TypeSpec); ok {
		if s, ok := named.Type.(*ast.StructType); ok {
			return named.Name.Name, s.Fields.List
		}
	}
	return "", nil
}

func fieldLines(owner string, fields []*ast.Field, spell func(ast.Node) string) (lines []string) {
	for _, field := range fields {
		kind := spell(field.Type)
		if field.Tag != nil {
			kind += " " + field.Tag.Value
		}
		if len(field.Names) == 0 {
			lines = append(lines, "type "+owner+" embeds "+kind)
		}
		for _, name := range field.Names {
			lines = append(lines, "type "+owner+" has "+name.Name+" "+kind)
		}
	}
	return lines
}
