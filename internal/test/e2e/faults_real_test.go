//go:build real

package e2e

import (
	"testing"

	"github.com/hourgate/hourgate/internal/test/testenv"
)

func TestRealFrozenInstanceWakes(t *testing.T)      { frozenInstanceWakes(newRealRig(t, 2)) }
func TestRealSubscriberDown(t *testing.T)           { subscriberDown(newRealRig(t, 2)) }
func TestRealRootRefusesOtherSettings(t *testing.T) { rootRefusesOtherSettings(newRealRig(t, 1)) }
func TestRealLostGateOffsets(t *testing.T)          { lostGateOffsets(newRealRig(t, 2)) }
func TestRealTroubleInOneSource(t *testing.T)       { troubleInOneSource(newRealRig(t, 2)) }
func TestRealVerifyLive(t *testing.T)               { verifyLive(newRealRig(t, 2)) }

func TestRealGateDown(t *testing.T) {
	down := newRealRig(t, 2)
	gateDown(down, rigOn(t, down.brokers, testenv.HDFSRoot(t), 2))
}
