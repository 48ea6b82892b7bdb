package role

import (
	"errors"

	"github.com/prometheus/client_golang/prometheus"
)

// QuarantineCounter returns a source's count of quarantined messages. The consumer and the gate
// both add to it, so whichever asks first registers it.
func QuarantineCounter(registry prometheus.Registerer) prometheus.Counter {
	counter := prometheus.NewCounter(prometheus.CounterOpts{
		Name: "hourgate_quarantined_records_total", Help: "Messages that this instance has put in quarantine.",
	})
	err := registry.Register(counter)
	if first, registered := errors.AsType[prometheus.AlreadyRegisteredError](err); registered {
		return first.ExistingCollector.(prometheus.Counter)
	} else if err != nil {
		panic(err)
	}
	return counter
}
