package config

import (
	"os"
	"regexp"
	"testing"
)

func TestShippedConfigurationsLoad(t *testing.T) {
	for _, file := range []string{"hourgate.example.yaml", "container/hourgate.yaml", "kubernetes/hourgate.yaml"} {
		if _, err := Load("../../deployments/" + file); err != nil {
			t.Error(err)
		}
	}
}

func TestExampleLoadsWithItsCommentedKeys(t *testing.T) {
	text, err := os.ReadFile("../../deployments/hourgate.example.yaml")
	if err != nil {
		t.Fatal(err)
	}
	commentedKey := regexp.MustCompile(`(?m)^( *)# ([a-z_]+:\s|- |  +(?:- |[a-z_]+:|[A-Z]+ ))`)
	cfg, err := Parse("example", commentedKey.ReplaceAll(text, []byte("$1$2")))
	if err != nil {
		t.Fatal(err)
	}
	if len(cfg.Loaders) != 2 || cfg.Sources[0].Retention == 0 {
		t.Errorf("the commented keys were not read: %+v", cfg)
	}
}
