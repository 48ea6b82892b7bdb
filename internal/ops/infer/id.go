package infer

import (
	"bytes"
	"fmt"

	"github.com/hourgate/hourgate/internal/record/scan"
)

// idNames leaves out a bare id, which may be a user's, and the ids of traces, which span several requests.
var idNames = []string{"request_id", "req_id", "requestid", "http_request_id", "unique_id", "event_id", "meta_id", "x_request_id", "request_x_request_id"}

func (s *sample) chooseID() choice {
	const without = " Unless the records are numbered, refine keeps both copies of one that was sent twice."
	why := "No key is known to identify one request."
	for _, k := range s.named(idNames...) {
		if k.filled == 0 || k.containers > 0 {
			continue
		}
		records, shared := map[string][]byte{}, false
		s.each([]string{k.path}, func(record []byte, values []scan.Value) {
			if id := string(textOf(values[0])); id != "" {
				earlier, seen := records[id]
				shared = shared || seen && !bytes.Equal(earlier, record)
				records[id] = record
			}
		})
		switch {
		case k.filled == 1:
			why = fmt.Sprintf("%s may identify a request, but the sample is too small to show that.", quote(k.path))
		case shared || !nearlyAll(len(records), k.filled): // So many copies are more likely requests that look alike.
			why = fmt.Sprintf("%s repeats in the sample, so it does not identify one request.", quote(k.path))
		default:
			return choice{k.path, "No two requests in the sample share it. Refine uses it to drop a record that was sent twice."}
		}
	}
	return choice{why: why + without}
}
