//go:build real

package daemon

import (
	"net/http"
	"testing"

	"github.com/hourgate/hourgate/internal/test/s3test"
)

func TestRealHeldRequestsDoNoHarm(t *testing.T) {
	holding{s3test.Real, s3test.Changes, leaveAlone}.doesNoHarm(t, goodThenRejected)
}

// This takes minutes, so it has a target of its own: make test-held-requests.
func TestEveryHeldRequestDoesNoHarm(t *testing.T) {
	holding{s3test.Real, func(*http.Request) bool { return true }, leaveAlone}.doesNoHarm(t, goodThenRejected, badThenGood, goodThenRevised)
}
