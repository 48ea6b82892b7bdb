package wire

import "time"

// Counted is how many records the producers say that they wrote in an hour. It is kept, so that later
// revisions are judged by the same answer, even once Prometheus has forgotten it.
type Counted struct {
	V1
	// Question is a digest of the server's address, the query and the host label. It shows whether the stored
	// answer still fits the configuration.
	Question string    `json:"question"`
	AskedAt  time.Time `json:"asked_at"`
	// Hosts maps each value of the host label to its count. Series without the label are under "".
	Hosts map[string]float64 `json:"hosts"`
}
