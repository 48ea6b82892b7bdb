package traffic

import (
	"fmt"
	"strconv"
)

// distinctAgents is large enough that a cache of parsed agents meets misses, as it does in production.
const distinctAgents = 25_000

type agent struct {
	name   string
	hints  string // The eight ch_ua members, as JSON.
	mobile bool
}

const noHints = `"ch_ua":"-","ch_ua_mobile":"-","ch_ua_platform":"-",` + noDetailedHints

const noDetailedHints = `"ch_ua_arch":"-","ch_ua_bitness":"-","ch_ua_full_version_list":"-","ch_ua_model":"-",` +
	`"ch_ua_platform_version":"-"`

var noAgent = agent{name: "-", hints: noHints}

// makeAgents lists agents in the order they are first drawn, which puts current browsers first.
func makeAgents(r *random) []agent {
	agents := make([]agent, 0, distinctAgents)
	seen := make(map[string]bool, distinctAgents)
	families := []func(*random) agent{
		desktopChrome, desktopChrome, desktopChrome, reducedAndroid, reducedAndroid, iPhone, iPhone, firefox,
		androidDevice, app, robot,
	}
	for len(agents) < distinctAgents {
		if a := anyOf(r, families)(r); !seen[a.name] {
			seen[a.name] = true
			agents = append(agents, a)
		}
	}
	return agents
}

const webKit = " AppleWebKit/537.36 (KHTML, like Gecko) "

type desktop struct{ system, platform string }

var desktops = []desktop{
	{"Windows NT 10.0; Win64; x64", "Windows"},
	{"Macintosh; Intel Mac OS X 10_15_7", "macOS"},
	{"X11; Linux x86_64", "Linux"},
}

var phones = []string{
	"SM-S918B", "SM-A546B", "SM-A155F", "SM-G991U", "SM-A125F", "Pixel 8", "Pixel 7a", "Pixel 9 Pro", "Redmi Note 12",
	"M2101K6G", "CPH2481", "moto g54 5G", "V2207", "RMX3710", "Infinix X6833B", "TECNO KI5k",
}

func chromeVersion(r *random) string { return strconv.Itoa(142 - r.skewed(40)) }

func chromeHints(version, mobile, platform string) string {
	return `"ch_ua":"\"Chromium\";v=\"` + version + `\", \"Not_A Brand\";v=\"24\"","ch_ua_mobile":"` + mobile +
		`","ch_ua_platform":"\"` + platform + `\"",` + noDetailedHints
}

func desktopChrome(r *random) agent {
	d, version := popular(r, desktops), chromeVersion(r)
	name := "Mozilla/5.0 (" + d.system + ")" + webKit + "Chrome/" + version + ".0.0.0 Safari/537.36"
	if r.below(5) == 0 {
		name += " Edg/" + version + ".0.0.0"
	}
	return agent{name: name, hints: chromeHints(version, "?0", d.platform)}
}

// reducedAndroid is current Chrome, which hides the device and the minor version.
func reducedAndroid(r *random) agent {
	version := chromeVersion(r)
	name := "Mozilla/5.0 (Linux; Android 10; K)" + webKit + "Chrome/" + version + ".0.0.0 Mobile Safari/537.36"
	return agent{name, chromeHints(version, "?1", "Android"), true}
}

func androidDevice(r *random) agent {
	version := chromeVersion(r)
	name := fmt.Sprintf("Mozilla/5.0 (Linux; Android %d; %s)%sChrome/%s.0.%d.%d Mobile Safari/537.36",
		15-r.skewed(7), popular(r, phones), webKit, version, 7400-r.skewed(12)*61, 40+r.below(120))
	return agent{name, chromeHints(version, "?1", "Android"), true}
}

func iPhone(r *random) agent {
	major, minor := 18-r.skewed(6), r.below(8)
	name := fmt.Sprintf("Mozilla/5.0 (iPhone; CPU iPhone OS %d_%d like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) ",
		major, minor)
	if r.below(3) == 0 {
		name += fmt.Sprintf("CriOS/%s.0.7390.%d", chromeVersion(r), 20+r.below(80))
	} else {
		name += fmt.Sprintf("Version/%d.%d", major, minor)
	}
	return agent{name + " Mobile/15E148 Safari/604.1", noHints, true}
}

func firefox(r *random) agent {
	name := fmt.Sprintf("Mozilla/5.0 (%s; rv:%[2]d.0) Gecko/20100101 Firefox/%[2]d.0", popular(r, desktops).system, 145-r.skewed(50))
	return agent{name: name, hints: noHints}
}

func app(r *random) agent {
	name := fmt.Sprintf("WikipediaApp/2.7.%d-r (Android %d; Phone; %s) Google Play",
		50550-r.skewed(30), 15-r.skewed(7), popular(r, phones))
	return agent{name, noHints, true}
}

var robots = []string{
	"Mozilla/5.0 (compatible; ExampleBot/2.%d; +https://crawler.example.com/about)",
	"python-requests/2.%d.0", "curl/8.%d.0", "okhttp/4.%d.0", "CitationChecker/1.%d (operator@example.org)",
}

func robot(r *random) agent {
	return agent{name: fmt.Sprintf(popular(r, robots), r.below(33)), hints: noHints}
}
