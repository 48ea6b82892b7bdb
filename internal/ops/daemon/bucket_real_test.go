//go:build real

package daemon

import (
	"net/http"
	"testing"

	"github.com/hourgate/hourgate/internal/test/s3test"
)

func TestRealHeldRequestsDoNoHarm(t *testing.T) {
	holding{s3test.Real, func(*http.Request) bool { return true }, leaveAlone}.doesNoHarm(t, goodThenRejected, badThenGood, goodThenRevised)
}
