package wikimedia

import (
	"bytes"

	"github.com/hourgate/hourgate/sinks/internal/refine/weblog"
)

// App is what a user agent says of the Wikipedia apps.
type App struct {
	Version string // "-" if it gives none.
	// named is an app that marks its own pageviews. The old one for iOS does not.
	named, old bool
}

// AppOf examines user_agent.
func AppOf(agent []byte) App {
	app := App{Version: "-", named: weblog.Contains(agent, "WikipediaApp")}
	if rest, ok := bytes.CutPrefix(agent, []byte("WikipediaApp/")); ok {
		version, _, _ := bytes.Cut(rest, []byte(" "))
		app.Version = string(version)
	}
	for rest, found := agent, true; found && !app.old; {
		_, rest, found = bytes.Cut(rest, []byte("Wikipedia/5"))
		app.old = weblog.BeginsLike(rest, "?0?")
	}
	return app
}

var mobileApp, mobileWeb, desktop = []byte("mobile app"), []byte("mobile web"), []byte("desktop")

// AccessMethod is never NULL.
func (r *Request) AccessMethod() []byte {
	if r.App.named || r.App.old {
		return mobileApp
	}
	if n, ok := r.Analytics.Integer("ismobile", 32); ok && n == 1 {
		return mobileWeb
	}
	return desktop
}
