package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hourgate/hourgate/internal/config"
)

// The tests with real servers run these files, so the guide must show them as they are.
func TestGuideShowsTheRecipesThatAreTested(t *testing.T) {
	guide, err := os.ReadFile("../../docs/your-logs.md")
	if err != nil {
		t.Fatal(err)
	}
	files, err := filepath.Glob("../../deployments/examples/web/*")
	if err != nil || len(files) == 0 {
		t.Fatalf("found no recipes: %v", err)
	}
	for _, file := range files {
		recipe, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		linked := strings.Contains(string(guide), "("+strings.TrimPrefix(file, "../")+")")
		if !linked && !strings.Contains(string(guide), "\n"+string(recipe)+"```\n") {
			t.Errorf("docs/your-logs.md neither shows %s as it is, nor links to it", file)
		}
		if strings.HasPrefix(filepath.Base(file), "hourgate-") {
			if _, err := config.Parse(file, recipe); err != nil {
				t.Error(err)
			}
		}
	}
}
