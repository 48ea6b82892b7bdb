//go:build real

package e2e

import "testing"

func TestRealTrialWithAnEmptyRoot(t *testing.T)    { trialWithAnEmptyRoot(newRealRig(t, 2)) }
func TestRealDeletedRootTopic(t *testing.T)        { deletedRootTopic(newRealRig(t, 1)) }
func TestRealSourceThatCannotStart(t *testing.T)   { sourceThatCannotStart(newRealRig(t, 1)) }
func TestRealTopicMadeAgainWithFewer(t *testing.T) { madeAgainWithFewer(newRealRig(t, 3)) }
func TestRealCompactedTopicIsRefused(t *testing.T) { compactedTopicIsRefused(newRealRig(t, 1)) }
