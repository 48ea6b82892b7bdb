package wikimedia

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hourgate/hourgate/sinks/internal/refine/weblog"
)

// maxHost is the longest host that has pageviews or a project, in UTF-16 units.
const maxHost = 800

// Wiki is what the rules need to know of a host.
type Wiki struct {
	project                              []byte
	hasPages, portal, wikidata, querying bool
}

// Wiki examines uri_host.
func (s *Site) Wiki(host []byte) Wiki {
	lower := bytes.ToLower(host)
	trimmed := weblog.Trim(lower)
	name := string(trimmed)
	return Wiki{
		project:  []byte(s.project(lower)),
		hasPages: weblog.Length(trimmed) <= maxHost && s.Wikis.include(strings.TrimSuffix(name, ".")),
		portal:   slices.Contains(s.Portals, name),
		wikidata: strings.Contains(name, "wikidata"),
		querying: name == queryService,
	}
}

func (s *Site) project(host []byte) string {
	if weblog.Length(host) > maxHost {
		return "-"
	}
	labels := strings.Split(strings.TrimRight(string(host), "."), ".")
	switch n := len(labels); {
	case n < 2 || n > 5:
		return "-"
	case n == 2 || slices.Contains(s.Qualifiers, labels[0]):
		return labels[n-2]
	default:
		return labels[0] + "." + labels[n-2]
	}
}

func (w *Wikis) include(host string) bool {
	if before, ok := strings.CutSuffix(host, ".wikimedia.org"); ok && len(w.Names) > 0 {
		name, edition, hasEdition := strings.Cut(before, ".")
		short := (len(name) == 2 || len(name) == 3) && weblog.Leading([]byte(name), weblog.IsLetter) == len(name)
		return (short && name != "doc" || slices.Contains(w.Names, name)) && (!hasEdition || slices.Contains(w.Editions, edition))
	}
	return slices.ContainsFunc(w.Families, func(f Family) bool { return f.includes(host) })
}

func (f Family) includes(host string) bool {
	return slices.ContainsFunc(f.Domains, func(domain string) bool {
		before, under := strings.CutSuffix(host, "."+domain)
		return host == domain || under && !slices.ContainsFunc(bytes.Split([]byte(before), []byte(".")), f.refuses)
	})
}

func (f Family) refuses(label []byte) bool {
	allowed := func(c byte) bool { return weblog.IsLetter(c) || weblog.IsDigit(c) || c == '-' || c == '_' }
	return len(label) == 0 || weblog.Leading(label, allowed) < len(label) ||
		f.Lettered && !weblog.IsLetter(label[0]) || weblog.Begins(label, f.Except...)
}
