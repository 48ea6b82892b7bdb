package table

import (
	"math"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/stats"
)

// HostColumns are those of webrequest_sequence_stats, without the partition columns.
var HostColumns = []Column[stats.Row]{
	{"hostname", String, func(r stats.Row) any { return nullUnless(r.Host != "", r.Host) }},
	{"server_pid", String, func(r stats.Row) any { return nullUnless(r.Process != "", r.Process) }},
	{"sequence_min", BigInt, func(r stats.Row) any { return sequence(r, r.SequenceMin) }},
	{"sequence_max", BigInt, func(r stats.Row) any { return sequence(r, r.SequenceMax) }},
	{"count_actual", BigInt, func(r stats.Row) any { return r.CountActual }},
	{"count_expected", BigInt, func(r stats.Row) any { return nullUnless(r.Numbered, r.CountExpected) }},
	{"count_different", BigInt, func(r stats.Row) any { return nullUnless(r.Numbered, r.CountDifferent) }},
	{"count_duplicate", BigInt, func(r stats.Row) any { return r.CountDuplicate }},
	{"count_null_sequence", BigInt, func(r stats.Row) any { return r.CountNullSequence }},
	{"percent_different", Double, func(r stats.Row) any { return nullUnless(r.Numbered, r.PercentDifferent) }},
	{"count_bad_requests", BigInt, func(r stats.Row) any { return r.CountBadRequests }},
	{"count_incomplete", BigInt, func(r stats.Row) any { return r.CountIncomplete }},
	{"count_unique", BigInt, func(r stats.Row) any { return r.CountUnique }},
	{"count_missing", BigInt, func(r stats.Row) any { return r.CountMissing }},
	{"percent_missing", Double, func(r stats.Row) any { return r.PercentMissing }},
	{"count_restarts", BigInt, func(r stats.Row) any { return r.CountRestarts }},
}

// HourlyColumns are those of webrequest_sequence_stats_hourly, without the partition columns.
var HourlyColumns = []Column[event.Stats]{
	{"count_actual", BigInt, func(r event.Stats) any { return r.CountActual }},
	{"count_expected", BigInt, func(r event.Stats) any { return r.CountExpected }},
	{"count_different", BigInt, func(r event.Stats) any { return r.CountDifferent }},
	{"count_duplicate", BigInt, func(r event.Stats) any { return r.CountDuplicate }},
	{"count_null_sequence", BigInt, func(r event.Stats) any { return r.CountNullSequence }},
	{"count_bad_requests", BigInt, func(r event.Stats) any { return r.CountBadRequests }},
	{"count_incomplete", BigInt, func(r event.Stats) any { return r.CountIncomplete }},
	{"count_lost", BigInt, func(r event.Stats) any { return r.CountLost }},
	{"percent_duplicate", Double, func(r event.Stats) any { return r.PercentDuplicate }},
	{"percent_lost", Double, func(r event.Stats) any { return r.PercentLost }},
	{"count_unique", BigInt, func(r event.Stats) any { return r.CountUnique }},
	{"count_missing", BigInt, func(r event.Stats) any { return r.CountMissing }},
	{"percent_missing", Double, func(r event.Stats) any { return r.PercentMissing }},
	{"count_restarts", BigInt, func(r event.Stats) any { return r.CountRestarts }},
	{"count_malformed", BigInt, func(r event.Stats) any { return r.CountMalformed }},
	{"hosts", BigInt, func(r event.Stats) any { return r.Hosts }},
	{"percent_change", Double, func(r event.Stats) any { return nullIfNil(r.PercentChange) }},
	{"revision", BigInt, func(r event.Stats) any { return int64(r.Revision) }},
	{"verdict", String, func(r event.Stats) any { return string(r.Verdict) }},
}

// Hosts returns an hour's file of webrequest_sequence_stats.
func Hosts(rows []stats.Row) ([]byte, error) { return encode(HostColumns, rows) }

// Hourly returns an hour's file of webrequest_sequence_stats_hourly.
func Hourly(row event.Stats) ([]byte, error) { return encode(HourlyColumns, []event.Stats{row}) }

// sequence is NULL above MaxInt64, since Hive has no unsigned type.
func sequence(r stats.Row, n uint64) any {
	return nullUnless(r.Numbered && n <= math.MaxInt64, int64(n))
}

func nullUnless(known bool, value any) any {
	if !known {
		return nil
	}
	return value
}

func nullIfNil(x *float64) any {
	if x == nil {
		return nil
	}
	return *x
}
