package wikimedia

import "github.com/hourgate/hourgate/sinks/internal/refine/weblog"

const (
	queryService = "query.wikidata.org"
	sparqlPath   = "/bigdata/namespace/wdq/sparql"
	restPath     = "/api/rest_v"
)

// IsAPIRequest is undecided where a NULL host or path might have made it one.
func (r *Request) IsAPIRequest() Flag {
	var service bool
	switch string(r.Host) {
	case "api.wikimedia.org":
		service = true
	case queryService:
		service = weblog.Begins(r.Path, sparqlPath)
	case "commons-query.wikimedia.org":
		service = weblog.Begins(r.Path, "/sparql")
	case "stream.wikimedia.org":
		service = weblog.Begins(r.Path, "/v2/stream")
	}
	rest := weblog.Begins(r.Path, restPath) && weblog.Leading(r.Path[len(restPath):], weblog.IsDigit) > 0
	switch {
	case service, rest, weblog.Begins(r.Path, "/w/api.php", "/w/rest.php"):
		return Yes
	case r.Host == nil, r.Path == nil:
		return Undecided
	default:
		return No
	}
}

var (
	pageviewTag, portalTag, wikidataTag = []byte("pageview"), []byte("portal"), []byte("wikidata")
	queryTag, sparqlTag, fragmentsTag   = []byte("wikidata-query"), []byte("sparql"), []byte("ldf")
)

// AppendTags adds those that are known to hold.
func (r *Request) AppendTags(tags [][]byte, pageview Flag) [][]byte {
	if !r.succeeded() {
		return tags
	}
	add := func(tag []byte, holds bool) {
		if holds {
			tags = append(tags, tag)
		}
	}
	add(pageviewTag, pageview == Yes)
	add(portalTag, r.Wiki.portal && string(r.Path) == "/" && weblog.Begins(r.ContentType, "text/html"))
	add(wikidataTag, r.Wiki.wikidata)
	add(queryTag, r.Wiki.querying)
	add(sparqlTag, r.Wiki.querying && weblog.Begins(r.Path, "/sparql", sparqlPath))
	add(fragmentsTag, r.Wiki.querying && weblog.Begins(r.Path, "/bigdata/ldf"))
	return tags
}
