package event

// Stats is an hour's row in the table webrequest_sequence_stats_hourly.
type Stats struct {
	// These are the classic figures: the results of the traditional batch query over the hour's raw files,
	// which compares each host's row count with MAX(sequence) - MIN(sequence) + 1.
	CountActual       int64   `json:"count_actual"`
	CountExpected     int64   `json:"count_expected"`
	CountDifferent    int64   `json:"count_different"`
	CountDuplicate    int64   `json:"count_duplicate"`
	CountNullSequence int64   `json:"count_null_sequence"`
	CountBadRequests  int64   `json:"count_bad_requests"`
	CountIncomplete   int64   `json:"count_incomplete"`
	CountLost         int64   `json:"count_lost"`
	PercentDuplicate  float64 `json:"percent_duplicate"`
	PercentLost       float64 `json:"percent_lost"`

	// CountUnique is the row count without true duplicates, which are rows that repeat a number within a
	// minute.
	CountUnique int64 `json:"count_unique"`
	// CountMissing is this hour's share of the numbers that were seen in no hour.
	CountMissing int64 `json:"count_missing"`
	// PercentMissing is CountMissing as a percentage of CountUnique plus CountMissing.
	PercentMissing float64 `json:"percent_missing"`
	CountRestarts  int64   `json:"count_restarts"`
	// CountMalformed is the messages that went to quarantine.
	CountMalformed int64 `json:"count_malformed"`
	Hosts          int64 `json:"hosts"`
	// PercentChange compares CountUnique with the same hour seven days earlier; nil with no baseline.
	PercentChange *float64 `json:"percent_change"`
	Revision      int      `json:"revision"`
	Verdict       Verdict  `json:"verdict"`
}

// Verdict is what the checks made of a revision.
type Verdict string

// A revision is Pending from PartitionReady until its checks have finished.
const (
	Pending Verdict = "pending"
	Good    Verdict = "good"
	Bad     Verdict = "bad"
)
