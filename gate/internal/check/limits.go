package check

import (
	"fmt"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/internal/words"
)

// MaxSeenOnce is how many hosts with a single record an hour may have. A large hour may have more, up to 1% of
// its record count.
const MaxSeenOnce = 100

// limits reports anything that keeps the hour's sequence numbers from measuring loss, or returns nil. If the
// loss check must not pass as a result, noLoss gives the reason.
func limits(source *config.Source, m *wire.Manifest) (result *event.Check, noLoss string) {
	const unmeasured = "the numbers cannot show what is missing; see the limits check"
	found, s := m.Findings, m.Stats
	report := func(status event.Status, value int64, format string, args ...any) *event.Check {
		return &event.Check{Name: "limits", Status: status, Value: float64(value), Message: fmt.Sprintf(format, args...)}
	}
	manySeenOnce := found.SeenOnce > MaxSeenOnce && found.SeenOnce > s.CountActual/100
	nameless := found.Nameless > s.CountActual/100
	switch {
	case found.Unmeasured > 0:
		return report(event.Fail, found.Unmeasured,
			"%s landed but are in no figure: the hour has more than limits.hosts (%s) hosts and process ids, or numbers too scattered to keep",
			words.Count(found.Unmeasured, "record"), words.Number(int64(source.Limits.Hosts))), unmeasured
	case found.Unnumbered:
		return nil, ""
	case manySeenOnce && source.Hosts == config.Ephemeral:
		return report(event.Warn, found.SeenOnce, "%s have one record each, so their numbers cannot show loss", words.Count(found.SeenOnce, "host")), unmeasured
	case manySeenOnce:
		return report(event.Fail, found.SeenOnce,
			"%s have one record each, and no other: the names look made up, or fields.host is not the host", words.Count(found.SeenOnce, "host")), unmeasured
	case source.Checks.Loss.Off:
		return nil, ""
	case nameless && found.SeveralSenders && source.Fields.Host == "":
		return report(event.Fail, found.Nameless,
			"fields.host is null, but more than one sender numbered the records, so loss cannot be measured: name the key that holds the host, or set fields.sequence: null"), unmeasured
	case nameless && found.SeveralSenders:
		return report(event.Fail, found.Nameless,
			"%s have no %q key, and more than one sender numbered them, so loss cannot be measured: fields.host must name the key that holds the host",
			words.Count(found.Nameless, "record"), source.Fields.Host), unmeasured
	case stuck(s):
		return report(event.Fail, s.CountRestarts,
			"%s on %s, and most numbers repeat, so loss cannot be measured: the counters are stuck, or fields.sequence is not the sequence",
			words.Count(s.CountRestarts, "restart"), words.Count(s.Hosts, "host")), unmeasured
	case 2*found.Unusable > s.CountActual:
		const why = "most records lack a time or a number"
		if !source.Checks.Incomplete.Off {
			return nil, why // The incomplete check reports it.
		}
		return report(event.Warn, found.Unusable,
			"%s have no usable %q or %q key, so loss cannot be measured: correct fields, or set fields.sequence: null if they are not numbered",
			words.Count(found.Unusable, "record"), source.Fields.Time, source.Fields.Sequence), why
	case nameless && source.Fields.Host != "":
		return report(event.Warn, found.Nameless,
			"%s have no %q key, and are taken to come from one sender: fields.host should name the key that holds the host",
			words.Count(found.Nameless, "record"), source.Fields.Host), ""
	}
	return nil, ""
}

// stuck reports whether the sequence numbers keep repeating instead of counting records. Each minute of them
// looks like a restart with nothing missing, so the loss check would pass however much was lost.
func stuck(s event.Stats) bool {
	const maxRestartsPerHost = 30
	return s.CountRestarts > maxRestartsPerHost*s.Hosts && s.CountUnique < s.CountActual/2
}
