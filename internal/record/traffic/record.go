package traffic

import (
	"encoding/base64"
	"encoding/binary"
	"strconv"
	"strings"
	"time"
)

// line is a JSON object being written. Whatever is added to it is already escaped.
type line []byte

func (l *line) add(parts ...string) {
	for _, part := range parts {
		*l = append(*l, part...)
	}
}

func (l *line) number(n int) { *l = strconv.AppendInt(*l, int64(n), 10) }

// write appends a record to buffer. Its content depends only on the seed and the request's index.
func (g *Generator) write(buffer []byte, d *delivery) []byte {
	r := newRandom(g.plan.Seed, forContent, d.index)
	agent := popular(&r, g.words.agents)
	site := popular(&r, sites)
	asset := anyOf(&r, assets)
	answer := popular(&r, answers)
	if d.BadRequest {
		agent, site, asset, answer = noAgent, badRequestSite, badRequestAsset, badRequestAnswer
	}

	l := line(buffer)
	l.add(`{"hostname":"`, d.Host)
	if !g.plan.NoProcessID {
		l.add(`","server_pid":"`)
		l.number(d.Process)
	}
	l.add(`","sequence":`)
	l = strconv.AppendUint(l, d.Sequence, 10)
	l.add(`,"dt":"`)
	if d.NoTime {
		l.add("-")
	} else {
		l = d.Time.AppendFormat(l, time.RFC3339)
	}
	l.add(`","time_firstbyte":0.`)
	if answer.fromCache {
		l.add("000")
	}
	l.number(100 + r.skewed(900))
	l.add(`,"ip":"`)
	l.address(&r)
	l.add(`","cache_status":"`, answer.cacheStatus, `","http_status":"`, answer.status, `","response_size":`)
	if answer.status == "200" {
		l.number(200 + r.skewed(asset.maxBytes))
	} else {
		l.number(0)
	}

	page := r.skewed(len(g.words.titles))
	l.add(`,"http_method":"`, asset.method, `","uri_host":"`, site.host, `","uri_path":"`, asset.path)
	if asset.titleInPath {
		l.add(g.words.titles[page], asset.extension)
	}
	l.add(`","uri_query":"`, asset.query)
	if asset.titleInQuery {
		l.add(g.words.titles[page])
	}
	l.add(`","content_type":"`, asset.contentType, `","referer":"`)
	switch {
	case d.BadRequest:
		l.add("-")
	case asset.isPage && r.below(3) > 0:
		l.add(popular(&r, referers))
	default:
		l.add("https://", site.host, "/wiki/", popular(&r, g.words.titles))
	}
	if !g.plan.NoProcessID {
		l.add(`","x_forwarded_for":"`)
		if r.below(50) == 0 {
			l.address(&r)
		} else {
			l.add("-")
		}
	}

	l.add(`","user_agent":"`, agent.name, `","accept_language":"`, site.languages, `","x_analytics":"`)
	l.analytics(&r, asset.isPage, agent.mobile, page)
	l.add(`","range":"`, asset.byteRange, `","x_cache":"`, strings.TrimSuffix(d.Host, domain), " ", answer.cacheTrace)
	if answer.fromCache {
		l.number(1 + r.skewed(500))
	}
	l.add(`","accept":"`, asset.accept)
	if g.plan.NoProcessID {
		l.add(`","backend":"ATS/9.2.6","tls":"`, popular(&r, tlsSessions), `"}`)
	} else {
		l.add(`","tls":"`, popular(&r, tlsSessions), `",`, agent.hints, `,"termination_state":"`, answer.termination, `"}`)
	}
	if d.Malformed {
		return l[:1+r.below(len(l)-1)]
	}
	return l
}

// address adds one from the ranges kept for benchmarks (198.18.0.0/15) or documentation (2001:db8::/32).
func (l *line) address(r *random) {
	client := newRandom(0, forVocabulary, int64(r.skewed(1<<18)))
	n := client.next()
	if client.below(4) == 0 {
		l.add("2001:db8")
		for range 3 {
			l.add(":")
			*l = strconv.AppendUint(*l, n&0xffff|1, 16)
			n >>= 16
		}
		l.add("::1")
		return
	}
	l.add("198.")
	l.number(18 + int(n&1))
	l.add(".")
	l.number(int(n >> 8 & 255))
	l.add(".")
	l.number(int(n >> 16 & 255))
}

func (l *line) analytics(r *random, isPage, mobile bool, page int) {
	if isPage {
		l.add("ns=0;page_id=")
		l.number(1000 + 37*page)
		l.add(";")
	}
	if mobile {
		l.add("ismobile=1;")
	}
	l.add("https=1;client_port=")
	l.number(32768 + r.below(28232))
	l.add(popular(r, cookieStates), ";req_id=")
	var id [24]byte
	for i := 0; i < len(id); i += 8 {
		binary.LittleEndian.PutUint64(id[i:], r.next())
	}
	*l = base64.RawURLEncoding.AppendEncode(*l, id[:])
}
