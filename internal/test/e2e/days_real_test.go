//go:build real

package e2e

import "testing"

func TestRealDailyLoader(t *testing.T)         { dailyLoader(newLocalRig(t, 1)) }
func TestRealPurgeLeavesNoRecord(t *testing.T) { purge(newRealRig(t, 1)) }
