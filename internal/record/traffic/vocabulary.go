package traffic

import (
	"net/url"
	"strings"
	"sync"
)

// Lists that are read with popular have their commonest entries first.

// vocabulary holds the lists that are too long to write out. It is the same for every seed.
type vocabulary struct {
	agents []agent
	titles []string
}

var sharedVocabulary = sync.OnceValue(func() *vocabulary {
	r := newRandom(0, forVocabulary, -1)
	return &vocabulary{agents: makeAgents(&r), titles: makeTitles(&r)}
})

func makeTitles(r *random) []string {
	words := strings.Fields(`History List United River World National Battle John University Saint County War
		Station Film Album Island Church School Football Election Museum Party Lake North South Language Theory
		Season Empire Railway Airport Maria Championship Bridge District Music Castle Republic Valley Festival
		Mountain Library Treaty Garden Opera Physics Harbour Dynasty Forest Cathedral Algorithm Volcano Theatre
		Zürich São_Paulo Kraków Москва 東京 القاهرة Côte 1984 2024 2025 Olympics Coffee Jupiter Chess Origami`)
	for i, word := range words {
		words[i] = url.PathEscape(word)
	}
	joints := []string{"_", "_of_", "_in_", "_and_the_"}
	titles := []string{"Main_Page"}
	for len(titles) < 50_000 {
		title := popular(r, words)
		for range 1 + r.below(2) {
			title += popular(r, joints) + anyOf(r, words)
		}
		titles = append(titles, title)
	}
	return titles
}

type site struct{ host, languages string }

var sites = []site{
	{"en.wikipedia.org", "en-US,en;q=0.9"},
	{"en.m.wikipedia.org", "en-GB,en-US;q=0.9,en;q=0.8"},
	{"de.wikipedia.org", "de-DE,de;q=0.9,en-US;q=0.8,en;q=0.7"},
	{"ja.wikipedia.org", "ja,en-US;q=0.9,en;q=0.8"},
	{"es.m.wikipedia.org", "es-ES,es;q=0.9"},
	{"fr.wikipedia.org", "fr-FR,fr;q=0.9,en;q=0.7"},
	{"commons.wikimedia.org", "en-US,en;q=0.5"},
	{"ru.wikipedia.org", "ru-RU,ru;q=0.9"},
	{"www.wikidata.org", "-"},
	{"zh.wikipedia.org", "zh-CN,zh;q=0.9"},
	{"pt.wikipedia.org", "pt-BR,pt;q=0.9"},
	{"en.wiktionary.org", "en-IN,en;q=0.9"},
}

// asset is a kind of thing requested.
type asset struct {
	method, path, extension, query    string
	contentType, accept, byteRange    string
	titleInPath, titleInQuery, isPage bool
	maxBytes                          int
}

var article = asset{
	method: "GET", path: "/wiki/", titleInPath: true, isPage: true, byteRange: "-", maxBytes: 200_000,
	contentType: "text/html; charset=UTF-8",
	accept:      "text/html,application/xhtml+xml,application/xml;q=0.9,image/avif,image/webp,*/*;q=0.8",
}

var styles = asset{
	method: "GET", path: "/w/load.php", query: "?lang=en&modules=site.styles&only=styles&skin=vector-2022",
	contentType: "text/css; charset=utf-8", accept: "text/css,*/*;q=0.1", byteRange: "-", maxBytes: 9000,
}

var assets = []asset{
	article, article, article, article, article, styles, styles,
	{
		method: "GET", path: "/w/load.php", query: "?lang=en&modules=startup&only=scripts&raw=1&skin=vector-2022",
		contentType: "text/javascript; charset=utf-8", accept: "*/*", byteRange: "-", maxBytes: 60_000,
	},
	{
		method: "GET", path: "/w/api.php", query: "?action=opensearch&format=json&limit=10&search=", titleInQuery: true,
		contentType: "application/json; charset=utf-8", accept: "application/json", byteRange: "-", maxBytes: 4000,
	},
	{
		method: "GET", path: "/api/rest_v1/page/summary/", titleInPath: true,
		contentType: "application/json; charset=utf-8", accept: "application/json", byteRange: "-", maxBytes: 3000,
	},
	{
		method: "GET", path: "/static/images/", titleInPath: true, extension: ".png",
		contentType: "image/png", accept: "image/avif,image/webp,image/*,*/*;q=0.8", byteRange: "-", maxBytes: 90_000,
	},
	{
		method: "POST", path: "/w/index.php", query: "?action=submit&title=", titleInQuery: true,
		contentType: "text/html; charset=UTF-8", accept: "*/*", byteRange: "-", maxBytes: 40_000,
	},
}

// answer is how the cache dealt with a request.
type answer struct {
	status, cacheStatus, cacheTrace, termination string
	fromCache                                    bool
}

var hit = answer{"200", "hit-front", "hit/", "--", true}

var answers = []answer{
	hit, hit, hit,
	{"200", "miss", "miss", "--", false},
	{"200", "hit-local", "hit/", "--", true},
	{"200", "pass", "pass", "--", false},
	{"304", "hit-front", "hit/", "--", true},
	{"301", "int-front", "int", "--", false},
	{"404", "miss", "miss", "--", false},
	{"200", "miss", "miss", "CD", false},
	{"429", "int-front", "int", "PR", false},
}

var (
	badRequestSite   = site{"-", "-"}
	badRequestAsset  = asset{method: "<BADREQ>", path: "<BADREQ>", contentType: "-", accept: "-", byteRange: "-"}
	badRequestAnswer = answer{"400", "int-tls", "int", "PR", false}
)

var referers = []string{
	"https://www.google.com/", "-", "https://www.bing.com/", "https://duckduckgo.com/",
	"android-app://com.google.android.googlequicksearchbox/", "https://search.yahoo.co.jp/", "https://chatgpt.com/",
	"https://yandex.ru/", "https://www.reddit.com/", "https://www.youtube.com/", "https://blog.example.org/reading",
}

var tlsSessions = []string{
	"vers=TLSv1.3;keyx=X25519;auth=ECDSA;ciph=AES-128-GCM-SHA256;prot=h2;sess=new",
	"vers=TLSv1.3;keyx=X25519;auth=ECDSA;ciph=AES-128-GCM-SHA256;prot=h2;sess=reused",
	"vers=TLSv1.3;keyx=X25519;auth=ECDSA;ciph=CHACHA20-POLY1305-SHA256;prot=h2;sess=new",
	"vers=TLSv1.2;keyx=prime256v1;auth=ECDSA;ciph=AES256-GCM-SHA384;prot=h1;sess=new",
}

var cookieStates = []string{";wmfuniq=1", ";nocookies=1", ";wmfuniq=1;loggedIn=1", ";wprov=sfla1"}
