//go:build real

package e2e

import "testing"

func TestRealOffsetsTakenByRetention(t *testing.T) { takenByRetention(newRealRig(t, 1)) }
func TestRealTopicMadeAgain(t *testing.T)          { madeAgain(newRealRig(t, 1), false) }
func TestRealRewoundGroup(t *testing.T)            { rewoundGroup(newRealRig(t, 1)) }
func TestRealResync(t *testing.T)                  { commitsAreLost(newRealRig(t, 1)) }
func TestRealRetention(t *testing.T)               { retention(newRealRig(t, 1)) }
