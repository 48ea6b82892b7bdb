package wire

import "github.com/hourgate/hourgate/internal/config"

// Rules is the current version of the rules for parsing records. Each file stores the version that it was
// written under. Version 0 accepted times before 1990; scan.WideRules says what version 2 changed.
const Rules = 2

// Reading says how a file's records were read, so that they can be counted again in the same way.
type Reading struct {
	Rules int `json:"rules,omitempty"`
	// These say which of the source's fields were null.
	NoHost     bool `json:"no_host,omitempty"`
	NoProcess  bool `json:"no_process,omitempty"`
	NoSequence bool `json:"no_sequence,omitempty"`
}

// ReadingOf says how a source's records are read now.
func ReadingOf(source *config.Source) Reading {
	f := source.Fields
	return Reading{Rules: Rules, NoHost: f.Host == "", NoProcess: f.Process == "", NoSequence: f.Sequence == ""}
}

// Of returns the format that was in force, given the one with which the source began.
func (r Reading) Of(first config.Format) config.Format {
	if r.NoHost {
		first.Host = ""
	}
	if r.NoProcess {
		first.Process = ""
	}
	if r.NoSequence {
		first.Sequence = ""
	}
	return first
}
