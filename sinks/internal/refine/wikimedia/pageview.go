package wikimedia

import (
	"bytes"
	"slices"

	"github.com/hourgate/hourgate/sinks/internal/refine/weblog"
)

func (r *Request) succeeded() bool { return string(r.Status) == "200" || string(r.Status) == "304" }

func (r *Request) lacksBasics() bool { return r.Host == nil || r.Path == nil || r.UserAgent == nil }

// IsPageview is undecided for a successful request that lacks a value to judge it by.
func (s *Site) IsPageview(r *Request) Flag {
	switch {
	case !r.succeeded():
		return No
	case r.lacksBasics(), r.ContentType == nil && string(r.Path) == "/":
		return Undecided
	default:
		return flag((r.App.named || isHTML(r.ContentType)) && s.asksForPage(r))
	}
}

// IsRedirectToPageview is undecided for a redirect that lacks a value to judge it by.
func (s *Site) IsRedirectToPageview(r *Request) Flag {
	switch {
	case string(r.Status) != "301" && string(r.Status) != "302" && string(r.Status) != "307":
		return No
	case r.lacksBasics(), r.ContentType == nil:
		return Undecided
	default:
		return flag((isHTML(r.ContentType) || string(weblog.Trim(r.ContentType)) == "-") && s.asksForPage(r))
	}
}

func isHTML(contentType []byte) bool {
	switch string(contentType) {
	case "text/html", "text/html; charset=utf-8", "text/html; charset=UTF-8",
		"text/html; charset=iso-8859-1", "text/html; charset=ISO-8859-1":
		return true
	default:
		return false
	}
}

// asksForPage is the part of a pageview that does not depend on the response's status and type.
func (s *Site) asksForPage(r *Request) bool {
	if !r.Wiki.hasPages || !s.isContent(r.Analytics) {
		return false
	}
	if r.App.named {
		return string(r.Analytics.Value("pageview")) == "1"
	}
	return !weblog.Contains(r.Path, "api.php") && !weblog.Contains(r.Query, "action=edit", "action=submit") &&
		(s.inPageFolder(r.Path) || weblog.Contains(r.Query, "?curid=", "?oldid=", "?title=", "?search="))
}

func (s *Site) isContent(analytics weblog.Pairs) bool {
	preview, debug, special := analytics.Value("preview"), analytics.Value("debug"), analytics.Value("special")
	if len(preview)+len(debug)+len(special) == 0 {
		return true
	}
	return string(preview) != "1" && string(debug) != "1" &&
		slices.ContainsFunc(s.Specials, func(page string) bool { return isWord(special, page) })
}

func (s *Site) inPageFolder(path []byte) bool {
	rest, rooted := bytes.CutPrefix(path, slash)
	first, _, closed := bytes.Cut(rest, slash)
	return rooted && closed && slices.ContainsFunc(s.Folders, func(folder string) bool { return folder == string(first) })
}
