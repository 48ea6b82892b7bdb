package wikimedia

import (
	"bytes"
	"encoding/hex"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/hourgate/hourgate/internal/storage/table"
	"github.com/hourgate/hourgate/sinks/internal/refine/weblog"
)

// maxTitle is in bytes.
const maxTitle = 512

var (
	slash, dash, defaultVariant      = []byte("/"), []byte("-"), []byte("default")
	projectKey, variantKey, titleKey = []byte("project"), []byte("language_variant"), []byte("page_title")
)

// titleMarkers come before a title in a path. The first three are the REST API's.
var titleMarkers = [][]byte{
	[]byte("/api/rest_v1/page/mobile-sections-lead/"), []byte("/api/rest_v1/page/mobile-sections/"),
	[]byte("/api/rest_v1/page/mobile-html/"), []byte("/wiki/"), []byte("/w/"),
}

// Page works out pageview_info, in memory that it reuses.
type Page struct {
	path, title []byte
	entries     [3]table.Entry
}

// Info is valid until the next call. It is nil if uri_path is a URL that has no path.
func (p *Page) Info(r *Request) []table.Entry {
	if !p.cleanPath(r.Path) {
		return nil
	}
	p.entries = [3]table.Entry{
		{Key: projectKey, Value: r.Wiki.project},
		{Key: variantKey, Value: languageVariant(p.path)},
		{Key: titleKey, Value: p.decode(findTitle(p.path, r.Query))},
	}
	return p.entries[:]
}

func (p *Page) cleanPath(path []byte) bool {
	if weblog.Begins(path, "http") {
		path = path[min(len(path), len("https://x")):]
		start := bytes.IndexByte(path, '/')
		if start < 0 {
			return false
		}
		path = path[start:]
	}
	path, _, _ = bytes.Cut(path, []byte("?"))
	p.path = append(p.path[:0], path...)
	if weblog.Contains(path, "//") {
		p.path = slices.CompactFunc(p.path, func(a, b byte) bool { return a == '/' && b == '/' })
	}
	return true
}

func languageVariant(path []byte) []byte {
	if weblog.Begins(path, "/w/api.php") {
		return dash
	}
	if string(path) == "/" || weblog.Begins(path, "/wiki/", "/w/", "/api/rest_v") {
		return defaultVariant
	}
	if rest, ok := bytes.CutPrefix(path, []byte("/view/")); ok {
		if language, _, closed := bytes.Cut(rest, slash); closed {
			return language
		}
		return defaultVariant
	}
	_, rest, _ := bytes.Cut(path, slash)
	if len(rest) == 0 {
		return dash
	}
	if first, _, _ := bytes.Cut(rest, slash); bytes.Contains(first, dash) {
		return first
	}
	return defaultVariant
}

// findTitle returns the title still encoded, or nothing.
func findTitle(path, query []byte) (title []byte, inQuery bool) {
	if title := parameter(query, "title="); title != nil {
		return title, true
	}
	rest := slices.ContainsFunc(titleMarkers[:3], func(prefix []byte) bool { return bytes.HasPrefix(path, prefix) })
	script := weblog.Contains(path, "index.")
	if !script && weblog.Contains(path, "/wiki/") || weblog.Contains(path, "/w/index.php/") || rest {
		return pathTitle(path), false
	}
	if page := parameter(query, "page="); page != nil || script {
		return page, true
	}
	return pathTitle(path), false
}

// parameter returns the first value after the prefix that is not empty.
func parameter(query []byte, prefix string) []byte {
	for rest := bytes.TrimPrefix(query, []byte("?")); len(rest) > 0; {
		var part []byte
		part, rest, _ = bytes.Cut(rest, []byte("&"))
		if len(part) > len(prefix) && weblog.Begins(part, prefix) {
			return part[len(prefix):]
		}
	}
	return nil
}

func pathTitle(path []byte) []byte {
	if fragment := bytes.IndexByte(path, '#'); fragment > 0 {
		path = path[:fragment]
	}
	for _, marker := range titleMarkers {
		if _, title, _ := bytes.Cut(path, marker); len(title) > 0 {
			return title
		}
	}
	if _, view, _ := bytes.Cut(path, []byte("/view/")); bytes.Contains(view, slash) {
		return view[bytes.LastIndexByte(view, '/')+1:]
	}
	_, rest, _ := bytes.Cut(path, slash)
	_, title, _ := bytes.Cut(rest, slash)
	return title
}

// decode gives "-" for what cannot be a title in MediaWiki.
func (p *Page) decode(encoded []byte, inQuery bool) []byte {
	p.title = p.title[:0]
	for i := 0; i < len(encoded) && len(p.title) <= maxTitle; i++ {
		c := encoded[i]
		if c == '+' && inQuery {
			c = '_'
		} else if c == '%' && i+2 < len(encoded) {
			var value [1]byte
			if _, err := hex.Decode(value[:], encoded[i+1:i+3]); err == nil {
				c, i = value[0], i+2
			}
		}
		switch c {
		case ' ':
			c = '_'
		case '#', '<', '>', '[', ']', '{', '}', '|', 0x7f:
			return dash
		}
		if c < ' ' {
			return dash
		}
		p.title = append(p.title, c)
	}
	title := p.title
	if !utf8.Valid(title) {
		title, _ = unicode.UTF8.NewDecoder().Bytes(title) // It replaces, and never fails.
	}
	if len(title) == 0 || len(title) > maxTitle {
		return dash
	}
	return title
}
