//go:build real

package kafka

import (
	"testing"

	"github.com/hourgate/hourgate/internal/test/testenv"
)

func TestRealProtocol(t *testing.T) { testProtocol(t, testenv.Kafka(t)) }
