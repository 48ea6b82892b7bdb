package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// examples are by command. A test parses each.
var examples = map[string][]string{
	"init":           {"init access.json.gz > hourgate.yaml", "init --brokers kafka1:9092 --topic nginx > hourgate.yaml"},
	"run":            {"run --config /etc/hourgate/hourgate.yaml", "run --roles consumer,gate --log-format json"},
	"demo":           {"demo", "demo --serve"},
	"replay":         {"replay --out /tmp/hours webrequest.json.gz"},
	"generate":       {"generate --duration 2h --fault loss=3%,from=1h --out sample.json.gz"},
	"config check":   {"config check --config hourgate.yaml --connect"},
	"status":         {"status", "status text 2026-03-01T14"},
	"gaps":           {"gaps text 2026-03-01T14"},
	"sql":            {`sql "SELECT day, hour, percent_missing FROM webrequest_sequence_stats_hourly WHERE verdict = 'bad'"`},
	"events":         {"events --source text", "events --follow --type partition-good --json"},
	"wait":           {"wait text 2026-03-01T14 --timeout 2h", "wait text 2026-03-01T14 --for refine", "wait text,upload 2026-03-01"},
	"accept":         {`accept text 2026-03-01T14 --reason "cp1007 lost its disk"`},
	"reject":         {`reject text 2026-03-01T14 --reason "a load test is mixed in"`},
	"recheck":        {`recheck text 2026-03-01T14 --reason "the check's query is mended"`, "recheck text 2026-03-01..2026-03-07 --dry-run"},
	"close":          {`close text 2026-03-01T14 --reason "cp1007 is gone for good"`},
	"rerun":          {"rerun refine text 2026-03-01", "rerun refine text 2026-03-01T14 --dry-run"},
	"retire":         {"retire text cp1007.example.net", `retire text "cp10*"`},
	"purge":          {"purge text 2026-03-01 --dry-run", `purge text 2026-03-01T14..2026-03-01T16 --reason "passwords were logged" --yes`},
	"resync":         {"resync text"},
	"verify":         {"verify text 2026-03-01T00..2026-03-01T23"},
	"camus check":    {"camus check -c camus.webrequest.properties", "camus check -c camus.webrequest.properties -n 6 --dry-run -D kafka.whitelist.topics=webrequest_text"},
	"history import": {"history import text past.tsv"},
	"ddl":            {"ddl"},
}

const overview = `hourgate lands logs from Kafka as hourly partitions, and knows when each is complete and sound.
Begin with "hourgate demo", which needs nothing installed. For logs of your own, begin with "hourgate init".

An HOUR is 2026-03-01T14, in UTC. A SPAN is an hour, a day such as 2026-03-01, or FIRST..LAST.
Exit 0 is done or yes, 1 is no, and 2 means that the command could not do its job.`

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

func addExamples(cmd *cobra.Command) {
	var lines []string
	for _, example := range examples[strings.TrimPrefix(cmd.CommandPath(), "hourgate ")] {
		lines = append(lines, "  hourgate "+example)
	}
	cmd.Example = strings.Join(lines, "\n")
}

// allCommands returns a command and those under it.
func allCommands(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, child := range cmd.Commands() {
		all = slices.Concat(all, allCommands(child))
	}
	return all
}
