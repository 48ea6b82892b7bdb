package traffic_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/hourgate/hourgate/internal/record/traffic"
)

func TestParseFault(t *testing.T) {
	for text, want := range map[string]traffic.Fault{
		"loss=3%,from=1h,for=1h,host=7": {Kind: traffic.Loss, Percent: 3, From: start.Add(time.Hour), Until: start.Add(2 * time.Hour), Host: 7},
		"late = 0.5 %, delay = 20m":     {Kind: traffic.Late, Percent: 0.5, From: start, Delay: 20 * time.Minute},
		"silence":                       {Kind: traffic.Silence, From: start},
	} {
		if got, err := traffic.ParseFault(text, start); err != nil || got != want {
			t.Errorf("%s: got %+v, %v; want %+v", text, got, err, want)
		}
	}
}

func TestParseFaultNamesTheMistake(t *testing.T) {
	for text, want := range map[string]string{
		"":                      "unknown kind",
		"los=3%":                `unknown kind "los"; the kinds are [bad-request duplicates`,
		"loss":                  "needs a percentage",
		"loss=0.03":             `"0.03" is not a percentage`,
		"loss=101%":             "at most 100",
		"loss=NaN%":             "needs a percentage",
		"silence=3%":            "takes no percentage",
		"loss=3%,form=1h":       `unknown option "form"`,
		"loss=3%,from=1":        `from "1" is not a duration`,
		"loss=3%,from=-1h":      "from cannot be -1h",
		"loss=3%,for=0s":        "for cannot be 0s",
		"loss=3%,host=0":        "from 1 up",
		"loss=3%,host=1,host=2": "host is given twice",
		"loss=3%,delay=1m":      "only late",
		"late=3%":               "needs a delay",
		"stall":                 "needs an end",
		"restart,for=1m":        "one instant",
	} {
		if _, err := traffic.ParseFault(text, start); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestNewNamesTheMistake(t *testing.T) {
	for want, p := range map[string]traffic.Plan{
		"start time":                {Duration: time.Hour, Hosts: 1, Rate: 1},
		"duration 0s":               {Start: start, Hosts: 1, Rate: 1},
		"0 hosts":                   {Start: start, Duration: time.Hour, Rate: 1},
		"rate NaN":                  {Start: start, Duration: time.Hour, Hosts: 1, Rate: math.NaN()},
		"no host 5 in a fleet of 4": plan(t, "silence,host=5"),
		"the traffic lasts 3h":      plan(t, "silence,from=3h"),
		"a time after the start":    plan(t, "restart"),
	} {
		if _, err := traffic.New(p); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
