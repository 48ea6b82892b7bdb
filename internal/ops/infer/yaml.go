package infer

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/words"
)

const commentWidth = 100

// plan is what was chosen for a sample.
type plan struct {
	*sample
	from                              Origin
	time, host, process, sequence, id choice
	zoneless, ephemeral               bool
}

var (
	plainText = regexp.MustCompile(`^[A-Za-z_][\w.-]*$`)
	yamlWord  = regexp.MustCompile(`^(?i:null|true|false|yes|no|on|off|y|n)$`)
)

// quote makes a key safe to write in a YAML value or comment: it stays a string, on one line. YAML understands
// all of Go's escapes.
func quote(text string) string {
	if plainText.MatchString(text) && !yamlWord.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}

// document is YAML that is being written.
type document struct{ strings.Builder }

// entry writes a line, under a comment with the same indentation.
func (d *document) entry(comment, format string, args ...any) {
	indent := format[:len(format)-len(strings.TrimLeft(format, " "))]
	line := ""
	for word := range strings.SplitSeq(comment, " ") {
		if line != "" && len(indent)+len(line)+len(word) > commentWidth {
			fmt.Fprintf(d, "%s#%s\n", indent, line)
			line = ""
		}
		line += " " + word
	}
	if comment != "" {
		fmt.Fprintf(d, "%s#%s\n", indent, line)
	}
	fmt.Fprintf(d, format+"\n", args...)
}

func (p *plan) yaml() string {
	var d document
	intro := fmt.Sprintf("Written by hourgate init from a sample of %s. Check the fields before the first hourgate run: most cannot be changed afterwards.",
		words.Count(int64(len(p.records)), "record"))
	d.entry(intro, "")
	p.writeKafka(&d)
	d.entry("A local folder, hdfs://namenode:8020/path or s3://bucket/prefix.", "storage: {root: data}")
	p.writeSource(&d)
	p.writeLoader(&d)
	return d.String()
}

func (p *plan) writeKafka(d *document) {
	note, brokers := "", []string{}
	for _, broker := range p.from.Kafka.Brokers {
		brokers = append(brokers, quote(broker))
	}
	if len(brokers) == 0 {
		note, brokers = "Put in your own brokers and topic before hourgate run. Replay needs neither.", []string{quote("localhost:9092")}
	} else if p.from.Kafka.TLS != nil || p.from.Kafka.SASL != nil {
		note = "Copy tls and sasl from the configuration with which the sample was read."
	}
	d.entry(note, "kafka: {brokers: [%s]}", strings.Join(brokers, ", "))
}

func (p *plan) writeSource(d *document) {
	d.entry("", "\nsources:\n  - name: web\n    topics: [%s]\n    fields:", quote(cmp.Or(p.from.Topic, "web")))
	field := func(name string, c choice) {
		value := "null"
		if c.path != "" {
			value = quote(c.path)
		}
		d.entry(c.why, "      %s: %s", name, value)
	}
	if p.root != "" {
		field("root", choice{p.root, "The record is this member of each message. All other names start there."})
	}
	field("time", p.time)
	field("host", p.host)
	field("sequence", p.sequence)
	field("process", p.process)
	field("id", p.id)
	if p.zoneless {
		d.entry("The times name no zone. If the servers' clocks are not set to UTC, name their zone here, such as America/New_York. Otherwise records land in the wrong hour.",
			"    time_zone: UTC")
	}
	if p.ephemeral {
		d.entry("Pods come and go, so no hour waits for one that has stopped.", "    hosts: ephemeral")
	}
}

func (p *plan) writeLoader(d *document) {
	d.entry("", "\nloaders:\n  - name: requests\n    type: refine")
	note := ""
	if keys := p.withEmbeddedJSON(); len(keys) > 0 {
		note = fmt.Sprintf("There is JSON inside the text of %s. To get columns from it, have the shipper parse it, and run hourgate init again.", listed(keys))
	}
	d.entry(note, "    columns:")
	for _, c := range p.columns() {
		note, from := "", ""
		if c.from != c.name {
			from = ", from: " + quote(c.from)
		}
		if c.kind == config.TypeRest {
			note = "Every member that no other column reads, as a JSON object."
		}
		d.entry(note, "      - {name: %s%s, type: %s}", quote(c.name), from, c.kind)
	}
}
