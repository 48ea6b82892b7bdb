package config

// Checks tunes the built-in checks. Naming one in the file changes only the keys given.
type Checks struct {
	Loss        Threshold `yaml:"loss"`
	Incomplete  Threshold `yaml:"incomplete"`
	BadRequests Threshold `yaml:"bad_requests"`
	Duplicates  Threshold `yaml:"duplicates"`
}

// Threshold holds percentages. A value above one warns or fails; nil never does.
type Threshold struct {
	// Off is set by writing false in place of the thresholds.
	Off  bool     `yaml:"-"`
	Warn *float64 `yaml:"warn"`
	Fail *float64 `yaml:"fail"`
}

func defaultChecks() Checks {
	return Checks{
		Loss:        Threshold{Warn: new(0.5), Fail: new(2.0)},
		Incomplete:  Threshold{Warn: new(0.5), Fail: new(2.0)},
		BadRequests: Threshold{Warn: new(0.5), Fail: new(2.0)},
		Duplicates:  Threshold{Warn: new(1.0)},
	}
}
