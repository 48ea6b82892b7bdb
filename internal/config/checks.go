package config

// Checks tunes the built-in checks. Naming one in the file changes only the keys given.
type Checks struct {
	// Empty is false if an hour with no records may be good.
	Empty       bool      `yaml:"empty"`
	Loss        Threshold `yaml:"loss"`
	Incomplete  Threshold `yaml:"incomplete"`
	BadRequests Threshold `yaml:"bad_requests"`
	Duplicates  Threshold `yaml:"duplicates"`
	// SilentHosts limits the silent hosts' share of the usual traffic.
	SilentHosts Threshold `yaml:"silent_hosts"`
	// Outage limits the share of the hour in which the whole source sent nothing. It is off if one of the
	// user's own checks is named outage.
	Outage Threshold `yaml:"outage"`
	Drift  Drift     `yaml:"drift"`
	// Own are the user's checks: every other key, in the file's order.
	Own []OwnCheck `yaml:"-"`
}

// Drift compares an hour with the same hour of earlier weeks. A rise counts as much as a fall.
type Drift struct {
	Off  bool     `yaml:"-"`
	Warn *float64 `yaml:"warn"`
	Fail *float64 `yaml:"fail"`
	// MinRecords is the smallest baseline worth comparing with.
	MinRecords int `yaml:"min_records"`
}

// Threshold holds the percentages above which a check warns or fails. A nil one is never exceeded.
type Threshold struct {
	// Off is set by writing false in place of the thresholds.
	Off  bool     `yaml:"-"`
	Warn *float64 `yaml:"warn"`
	Fail *float64 `yaml:"fail"`
}

func defaultChecks() Checks {
	return Checks{
		Empty:       true,
		Loss:        Threshold{Warn: new(0.5), Fail: new(2.0)},
		Incomplete:  Threshold{Warn: new(0.5), Fail: new(2.0)},
		BadRequests: Threshold{Warn: new(0.5), Fail: new(2.0)},
		Duplicates:  Threshold{Warn: new(1.0)},
		SilentHosts: Threshold{Warn: new(0.0)},
		Outage:      Threshold{Warn: new(2.0), Fail: new(10.0)},
		Drift:       Drift{Warn: new(25.0), Fail: new(50.0), MinRecords: 1000},
	}
}
