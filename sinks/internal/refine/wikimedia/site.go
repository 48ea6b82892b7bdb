// Package wikimedia holds the refined table's rules and lists that are particular to Wikimedia's
// sites. Text is UTF-8, and nil is NULL.
package wikimedia

import (
	_ "embed" // For the lists.

	"github.com/hourgate/hourgate/sinks/internal/refine/weblog"
)

//go:embed site.yaml
var siteFile string

// Site is site.yaml, which explains the lists.
type Site struct {
	Domains    []string
	Networks   map[string][]string
	Spiders    []string
	Qualifiers []string
	Wikis      Wikis
	Folders    []string
	Specials   []string
	Portals    []string
}

// Wikis are the hosts that have pageviews.
type Wikis struct {
	Names, Editions []string
	Families        []Family
}

// Family is a set of domains with a wiki on nearly every host.
type Family struct {
	Domains, Except []string
	Lettered        bool
}

// NewSite returns a copy that the caller may adapt to another site.
func NewSite() *Site { return weblog.Embedded[*Site](siteFile) }

// Request is what the rules read of a row.
type Request struct {
	Status, Host, Path, Query, ContentType, UserAgent []byte
	// Analytics is x_analytics_map.
	Analytics weblog.Pairs
	// These depend on one value each, so that they can be cached.
	Wiki *Wiki
	App  *App
}

// Flag is a boolean that may be NULL.
type Flag uint8

const (
	No Flag = iota
	Yes
	Undecided
)

func flag(holds bool) Flag {
	if holds {
		return Yes
	}
	return No
}
