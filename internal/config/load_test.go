package config

import (
	"reflect"
	"strings"
	"testing"
	"time"
)

// minimal ends inside its source, on line 5.
const minimal = `kafka: {brokers: [localhost:9092]}
storage: {root: /data}
sources:
  - name: text
    topics: [webrequest_text]
`

func TestOnlyGivenKeysLeaveTheirDefaults(t *testing.T) {
	got, err := Parse("c.yaml", []byte(minimal+`    readiness: &slow {reopen_window: 1d12h}
    commit: {size: 128MiB}
    limits: {record_size: 4096, fetch_size: 1MB}
    flags: {good: _OK}
    checks: {loss: {fail: 5}, duplicates: false, incomplete: {warn: null}}
  - name: upload
    topics: webrequest_upload
    readiness: {grace: 1m, <<: [*slow, {grace: 2m}]}
loaders:
  - {name: refine, type: refine, retries: 0, properties: {version: 1.10}}
`))
	if err != nil {
		t.Fatal(err)
	}
	text, upload := DefaultSource("text", "webrequest_text"), DefaultSource("upload", "webrequest_upload")
	text.Readiness.ReopenWindow, upload.Readiness.ReopenWindow = 36*time.Hour, 36*time.Hour
	upload.Readiness.Grace = time.Minute
	text.Commit.Size, text.Limits.RecordSize, text.Limits.FetchSize = 128<<20, 4096, 1e6
	text.Flags.Good = []string{"_OK"}
	text.Checks.Loss.Fail, text.Checks.Duplicates.Off, text.Checks.Incomplete.Warn = new(5.0), true, nil
	refine := DefaultLoader("refine", Refine)
	refine.Retries, refine.Properties = 0, map[string]string{"version": "1.10"}
	want := Default()
	want.Kafka.Brokers, want.Storage.Root = []string{"localhost:9092"}, "/data"
	want.Sources, want.Loaders = []Source{text, upload}, []Loader{refine}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestChoicesAreReadInAnyLetterCase(t *testing.T) {
	got, err := Parse("c.yaml", []byte(minimal+"    start: LATEST\n    compression: Zstd\nloaders: [{name: a, type: Refine, when: Ready}]"))
	if err != nil {
		t.Fatal(err)
	}
	if s, l := got.Sources[0], got.Loaders[0]; s.Start != Latest || s.Compression != Zstd || l.Type != Refine || l.When != WhenReady {
		t.Errorf("got %+v and %+v", s, l)
	}
}

func TestErrorsNameLineAndCause(t *testing.T) {
	const hours = "${YEAR}/${MONTH}/${DAY}/${HOUR}"
	for added, want := range map[string]string{
		"laoders: []":                             `6: unknown key "laoders"; did you mean "loaders"?`,
		"    commit: {xyzzyx: 1}":                 `6: unknown key "xyzzyx"; the keys here are age, size`,
		"storage: {root: /other}":                 `6: key "storage" is repeated; it is first given on line 2`,
		"---\nname: other":                        "6: a second YAML document",
		"http: &a {<<: *a}":                       "6: the configuration has more than",
		"http: [a]":                               "6: http must be keys with values, not a list",
		"http: {listen: 9640}":                    "6: http.listen must be HOST:PORT",
		"name: a.commits":                         "6: name must be",
		"name:":                                   "6: name must be text, not empty",
		"name: @a":                                "6: not valid YAML",
		"    start: newest":                       `6: sources[0].start must be earliest or latest, not "newest"`,
		"    readiness: {grace: 30}":              `6: sources[0].readiness.grace must be a duration`,
		"    readiness: {grace: 999999d}":         `6: sources[0].readiness.grace must be a duration`,
		"    readiness: {max_wait: 0}":            `6: sources[0].readiness.max_wait must be from 1ms to 7d, not 0s`,
		"    readiness: {reopen_window: 59m}":     `6: sources[0].readiness.reopen_window must be from 1h to 366d, not 59m`,
		"    readiness: {tolerance: NaN}":         `6: sources[0].readiness.tolerance must be from 0 to 100`,
		"    commit: {size: '1,5MB'}":             `6: sources[0].commit.size must be a size`,
		"    limits: {hosts: 1.5}":                `6: sources[0].limits.hosts must be a whole number`,
		"    checks: {loss: 2}":                   `6: sources[0].checks.loss must be false, or keys`,
		"    checks: {loss: {fail: 101}}":         `6: sources[0].checks.loss.fail must be from 0 to 100`,
		"    flags: {good: GOOD}":                 `6: sources[0].flags.good[0] must be _ and`,
		"    flags: {good: _CHECKED}":             `6: sources[0].flags.good[0] "_CHECKED" is given twice`,
		"    fields: {time: meta..dt}":            `6: sources[0].fields.time must be a key`,
		"    path: ../" + hours:                   "6: sources[0].path must be relative",
		"    path: /raw/" + hours:                 "6: sources[0].path must be relative",
		"    path: _hourgate/" + hours:            "6: sources[0].path cannot be under _hourgate/",
		"    path: ${revision}/" + hours:          `6: sources[0].path cannot use "${revision}"`,
		"    path: ${YEAR}/${DAY}/${HOUR}":        "6: sources[0].path lacks ${MONTH}",
		"    path: ${year}${month}${day}/${hour}": "6: sources[0].path runs unpadded numbers together",
		"  - {name: upload}":                      "6: sources[1].topics is required",
		"  - {name: text, topics: a}":             `6: sources[1].name "text" is given to two sources`,
		"  - {name: b, topics: webrequest_text}":  `6: sources[1].topics[0] "webrequest_text" is already read by source text`,
		"  - {name: b, topics: hourgate.events}":  `6: sources[1].topics[0] "hourgate.events" is one of hourgate's own`,
		"    path: a/" + hours + "\n  - name: b\n    topics: b\n    path: a/${year}/${month}/${day}/${hour}/b": "9: sources[1].path could share a folder with source text",
		"loaders: [{name: a}]":                                                                                         "6: loaders[0].type is required",
		"loaders: [{name: a, type: refine, sources: txt}]":                                                             `6: loaders[0].sources[0] "txt" is not a source`,
		"loaders: [{name: a, type: refine}, {name: a, type: refine}]":                                                  `6: loaders[1].name "a" is given to two loaders`,
		"loaders: [{name: a, type: command}]":                                                                          "6: loaders[0].command is required",
		"loaders: [{name: a, type: command, command: rm -rf x}]":                                                       "6: loaders[0].command must be a list of arguments",
		"loaders: [{name: a, type: refine, config_class: A}]":                                                          "6: loaders[0].config_class is for the type mapreduce",
		"loaders: [{name: a, type: refine, after: b}]":                                                                 `6: loaders[0].after[0] "b" is not a loader`,
		"loaders: [{name: a, type: hive, after: b}, {name: b, type: hive, after: a}]":                                  "6: loaders[0].after leads back to a",
		"loaders: [{name: a, type: refine}, {name: b, type: refine}]":                                                  "6: loaders[1].output could share a folder with loader a",
		"loaders: [{name: a, type: refine, every: day}]":                                                               "6: loaders[0].every cannot be day for the type refine",
		"loaders: [{name: a, type: refine, since: yesterday}]":                                                         "6: loaders[0].since must be an hour",
		"loaders: [{name: a, type: refine, retention: 5m}]":                                                            "6: loaders[0].retention must be at least 1h",
		"loaders: [{name: a, type: command, every: day, command: [x, '${HOUR}']}]":                                     "6: loaders[0].command[1] cannot use ${HOUR} with every: day",
		"loaders: [{name: a, type: command, every: day, command: [x], output: 'x/${YEAR}/${MONTH}'}]":                  "6: loaders[0].output lacks ${DAY}, so two days",
		"loaders: [{name: a, type: refine, after: b}, {name: b, type: command, every: Day, command: [x]}]":             "6: loaders[0].after[0] b loads whole days",
		"loaders: [{name: a, type: refine, output: out}]":                                                              "6: loaders[0].output lacks ${YEAR}",
		"loaders: [{name: a, type: refine, output: 'raw/text/year=${YEAR}/month=${MONTH}/day=${DAY}/hour=${HOUR}/x'}]": "6: loaders[0].output could share a folder with source text",
		strings.Repeat("#", MaxFileSize):                                                                               " the configuration is larger than 1 MiB",
	} {
		_, err := Parse("c.yaml", []byte(minimal+added+"\n"))
		if err == nil || !strings.HasPrefix(err.Error(), "c.yaml:"+want) {
			t.Errorf("%.80s\n got  %v\n want c.yaml:%s", added, err, want)
		}
	}
}

func TestOverlap(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{"raw/a1/${YEAR}", "raw/a2/${YEAR}", false},
		{"raw/a1_${YEAR}", "raw/a2_${YEAR}", false},
		{"raw/${YEAR}/${HOUR}/a", "raw/${YEAR}/${HOUR}/b", false},
		{"raw/a${hour}", "raw/a1${hour}", true},
		{"raw/a${HOUR}", "raw/a1${HOUR}", false},
		{"raw/${YEAR}", "raw/2026/${YEAR}", true},
		{"Raw/${HOUR}", "raw/${hour}", true},
	} {
		if overlap(c.a, c.b) != c.want || overlap(c.b, c.a) != c.want {
			t.Errorf("overlap(%s, %s) is not %v", c.a, c.b, c.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(minimal + "    checks: &c {loss: false, <<: {duplicates: {warn: 1}}}\nloaders: [{name: a, type: refine, properties: {a: b}}]")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := Parse("c.yaml", []byte(text)); err != nil && strings.Contains(err.Error(), "\n") {
			t.Errorf("the error has several lines: %q", err)
		}
	})
}
