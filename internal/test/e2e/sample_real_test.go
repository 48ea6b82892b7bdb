//go:build real

package e2e

import (
	"testing"

	"github.com/hourgate/hourgate/internal/test/testenv"
)

func TestRealSamplingATopic(t *testing.T) {
	t.Parallel()
	samplingATopic(rigOn(t, testenv.Kafka(t), t.TempDir(), 3))
}
