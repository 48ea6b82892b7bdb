// Package layout names every path, topic and group. Paths are relative to the storage root.
package layout

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
)

// The statistics tables, and the table that refine writes.
const (
	HostTable    = "webrequest_sequence_stats"
	HourlyTable  = "webrequest_sequence_stats_hourly"
	RefinedTable = "refined/webrequest"
)

// TableFile is the one file of an hour in a statistics table. A revision replaces it in one rename.
const TableFile = "part-00000.parquet"

// Deployment is the folder that records which deployment owns the root.
const Deployment = "_hourgate/deployment"

// Scratch holds temporary files before they are renamed into place. It is for writers that have no fence
// folder.
const Scratch = "_hourgate/scratch"

// EventsTopic has one partition, for all sources.
func EventsTopic(deployment string) string { return deployment + ".events" }

// WebhookGroup is the consumer group that picks the instance that serves a webhook, and stores the webhook's
// offset in the events topic.
func WebhookGroup(deployment, webhook string) string { return deployment + ".webhook." + webhook }

// Source names what belongs to one source.
type Source struct {
	deployment, name, rawPath string
}

// For returns the names of one source of a deployment.
func For(deployment string, s *config.Source) Source {
	return Source{deployment: deployment, name: s.Name, rawPath: s.Path}
}

// Name is the source's.
func (s Source) Name() string { return s.name }

// CommitsTopic has one partition. It carries commits, reports and operator commands to the gate.
func (s Source) CommitsTopic() string { return s.deployment + ".commits." + s.name }

// EventsTopic is shared by the deployment's sources.
func (s Source) EventsTopic() string { return EventsTopic(s.deployment) }

// Group is a role's consumer group, and the prefix of its transactional ids.
func (s Source) Group(role string) string { return s.deployment + "." + role + "." + s.name }

// Raw is an hour's folder of segments and flags.
func (s Source) Raw(h hour.Hour) string {
	return path.Clean(HourVariables(s.name, h).Expand(s.rawPath))
}

// Owns reports whether a folder is named for the source, or lies in one that is, so that no other
// source writes there.
func (s Source) Owns(dir string) bool {
	return slices.ContainsFunc(strings.Split(dir, "/"), func(part string) bool { return part == s.name || strings.HasSuffix(part, "="+s.name) })
}

// QuarantineRoot holds what could not land, by hour.
func (s Source) QuarantineRoot() string { return "quarantine/" + s.name }

// Quarantine is an hour's folder of messages that could not land.
func (s Source) Quarantine(h hour.Hour) string {
	return s.QuarantineRoot() + h.Time().Format("/year=2006/month=01/day=02/hour=15")
}

// Stats is an hour's folder in a statistics table.
func (s Source) Stats(table string, h hour.Hour) string { return s.InTable("stats/"+table, h) }

// InTable is an hour's folder in a Hive table.
func (s Source) InTable(table string, h hour.Hour) string {
	t := h.Time()
	return fmt.Sprintf("%s/webrequest_source=%s/year=%d/month=%d/day=%d/hour=%d",
		table, s.name, t.Year(), t.Month(), t.Day(), t.Hour())
}

func (s Source) own(name string) string { return "_hourgate/sources/" + s.name + "/" + name }

// Origin is the folder that records where the source began, and the settings that shaped its data.
func (s Source) Origin() string { return s.own("origin") }

// TakeOver is the folder that records where a followed importer stopped.
func (s Source) TakeOver() string { return s.own("takeover") }

// Staging holds segments until their hour is published.
func (s Source) Staging() string { return s.own("staging") }

// Fences holds the folder of a role's present owner.
func (s Source) Fences(role string) string { return s.own("owners/" + role) }

// Checkpoint is the gate's state, with the plan that it is carrying out.
func (s Source) Checkpoint() string { return s.own("checkpoint") }

// CheckpointCopy is a second copy, which is read if Checkpoint is lost or damaged.
func (s Source) CheckpointCopy() string { return s.own("spare/checkpoint") }

// Cursors says how far the checkpoint has come in each partition.
func (s Source) Cursors() string { return s.own("cursors.json") }

// Status says what the gate is waiting for.
func (s Source) Status() string { return s.own("status.json") }

// AllSets holds the sequence sets of the hours that can still be revised.
func (s Source) AllSets() string { return s.own("books") }

// Sets is one hour's file in AllSets.
func (s Source) Sets(h hour.Hour) string { return s.AllSets() + "/" + h.String() }

// Manifests has one folder a day, so that one listing gives a day's hours and revisions.
func (s Source) Manifests() string { return s.own("manifests") }

// Manifest describes one revision.
func (s Source) Manifest(h hour.Hour, revision int) string {
	return fmt.Sprintf("%s/%s/%s.%d.json", s.Manifests(), Day(h), h, revision)
}

// Gaps lists what is missing from an hour's latest revision.
func (s Source) Gaps(h hour.Hour) string {
	return fmt.Sprintf("%s/%s/%s.json", s.own("gaps"), Day(h), h)
}

// Counted keeps the answer that a prometheus check got for an hour.
func (s Source) Counted(check string, h hour.Hour) string {
	return s.own("counted/" + check + "/" + Day(h) + "/" + h.String() + ".json")
}

// History holds the figures that were imported for hours from before the source began.
func (s Source) History() string { return s.own("history.json") }

// AllReceipts has a folder for each loader.
func (s Source) AllReceipts() string { return s.own("receipts") }

// Receipts has one folder a day, for one loader.
func (s Source) Receipts(loader string) string { return s.AllReceipts() + "/" + loader }

// Receipt records what a loader did for an hour.
func (s Source) Receipt(loader string, h hour.Hour) string {
	return fmt.Sprintf("%s/%s/%s.json", s.Receipts(loader), Day(h), h)
}

// IsData is false for the names that Hadoop's readers pass over, such as those of flags.
func IsData(name string) bool { return strings.IndexAny(name, "_.") != 0 }

// Day is the name of an hour's folder under Manifests and Receipts.
func Day(h hour.Hour) string { return h.Time().Format("2006-01-02") }
