//go:build real

package e2e

import "testing"

func TestRealPartitionAddedMidHour(t *testing.T)    { partitionAddedMidHour(newRealRig(t, 1)) }
func TestRealBadHourHeals(t *testing.T)             { badHourHeals(newRealRig(t, 1)) }
func TestRealDriftFromImportedHistory(t *testing.T) { driftFromImportedHistory(newRealRig(t, 2)) }
func TestRealRulings(t *testing.T)                  { rulings(newRealRig(t, 2)) }
