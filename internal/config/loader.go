package config

import (
	"slices"
	"time"
)

// Values of Loader.Type and Loader.When.
const (
	Refine    = "refine"
	WhenGood  = "good"
	WhenReady = "ready"
)

// Loader is work done for an hour, in a launcher process.
type Loader struct {
	Name string `yaml:"name"`
	Type string `yaml:"type"`
	When string `yaml:"when"`
	// Sources is empty for all of them.
	Sources    []string          `yaml:"sources"`
	Properties map[string]string `yaml:"properties"`
	Timeout    time.Duration     `yaml:"timeout"`
	// Retries is how many attempts may follow the first.
	Retries int `yaml:"retries"`
	// Concurrency is how many hours of one source may load at once.
	Concurrency int `yaml:"concurrency"`
}

// DefaultLoader returns a loader with every optional key at its default.
func DefaultLoader(name, kind string) Loader {
	return Loader{Name: name, Type: kind, When: WhenGood, Timeout: 2 * time.Hour, Retries: 3, Concurrency: 2}
}

// LoadersOf returns the loaders that work on a source.
func (c *Config) LoadersOf(source string) []Loader {
	return slices.DeleteFunc(slices.Clone(c.Loaders), func(l Loader) bool {
		return len(l.Sources) > 0 && !slices.Contains(l.Sources, source)
	})
}
