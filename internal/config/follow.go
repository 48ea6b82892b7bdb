package config

import "strings"

// Follow names another importer, which lands the source's records. Exactly one of Group and
// CamusHistory is set.
type Follow struct {
	// Group is the consumer group whose committed offsets say what has landed.
	Group string `yaml:"group"`
	// CamusHistory is Camus's etl.execution.history.path: a local path or an hdfs:// URL.
	CamusHistory string `yaml:"camus_history"`
	// TakeOver says that the importer has stopped for good, and that hourgate lands what it did not.
	TakeOver bool `yaml:"take_over"`
}

// String names the importer in messages.
func (f *Follow) String() string {
	if f.Group != "" {
		return "group " + f.Group
	}
	return "Camus's history in " + f.CamusHistory
}

func (v *validator) follow(at key, c *Config, f *Follow) {
	if f == nil {
		return
	}
	v.require((f.Group == "") != (f.CamusHistory == ""), at, "must have exactly one of group and camus_history")
	v.require(len(f.Group) <= 1000 && strings.TrimSpace(f.Group) == f.Group, at.child("group"), "must be up to 1,000 bytes, with no space at either end")
	v.require(!strings.HasPrefix(f.Group, c.Name+".consumer."), at.child("group"), "%.80q is one of hourgate's own groups", f.Group)
	v.writtenOut(at.child("camus_history"), f.CamusHistory)
}
