//go:build real

package e2e

import "testing"

func TestRealSegmentPutBack(t *testing.T)        { segmentPutBack(newRealRig(t, 2)) }
func TestRealFormerFlagIsLowered(t *testing.T)   { formerFlagIsLowered(newRealRig(t, 1)) }
func TestRealWindowRaised(t *testing.T)          { windowRaised(newRealRig(t, 1)) }
func TestRealOneRecordFarAhead(t *testing.T)     { oneRecordFarAhead(newRealRig(t, 1)) }
func TestRealOutageHeals(t *testing.T)           { outageHeals(newRealRig(t, 2)) }
func TestRealTopicPutBack(t *testing.T)          { topicPutBack(newRealRig(t, 1)) }
func TestRealTopicAdded(t *testing.T)            { topicAdded(newRealRig(t, 1)) }
func TestRealPartitionWithoutTimes(t *testing.T) { partitionWithoutTimes(newRealRig(t, 2)) }
func TestRealCloseEndsTheWait(t *testing.T)      { closeEndsTheWait(newRealRig(t, 1)) }

func TestRealSetsAreRebuilt(t *testing.T) {
	r := newRealRig(t, 1)
	setsAreRebuilt(r, func(name string) { r.takeAway(name) })
}

func TestRealCheckpointIsRestored(t *testing.T) {
	r := newRealRig(t, 1)
	checkpointIsRestored(r, func(name string) { r.overwrite(name, nil) })
}
