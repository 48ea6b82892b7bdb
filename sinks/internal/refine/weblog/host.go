package weblog

import (
	"slices"
	"strings"
)

// Host is a host name taken apart, with no knowledge of public suffixes: in bbc.co.uk the family is "co".
type Host struct {
	Project, Family, TLD string // "-" where the name has none.
	Qualifiers           []string
}

// SplitHost takes the labels, such as "m", that are no project even when they come first.
func SplitHost(host []byte, qualifiers []string) Host {
	h := Host{Project: "-", Family: "-", TLD: "-"}
	name, _, _ := strings.Cut(strings.ToLower(string(host)), ":")
	labels := strings.FieldsFunc(name, func(r rune) bool { return r == '.' || r == '/' })
	if strings.IndexAny(name, "./") == 0 {
		labels = slices.Insert(labels, 0, "")
	}
	last := len(labels) - 1
	if last < 1 || strings.Trim(labels[last], "0123456789") == "" {
		return h
	}
	h.Family, h.TLD = labels[last-1], labels[last]
	if last == 1 {
		return h
	}
	h.Qualifiers = labels[1 : last-1]
	switch first := labels[0]; {
	case first == "www":
	case slices.Contains(qualifiers, first):
		h.Qualifiers = labels[:last-1]
	default:
		h.Project = first
	}
	return h
}
