//go:build real

package e2e

import "testing"

func TestRealSubscribersCatchUp(t *testing.T) { subscribersCatchUp(newRealRig(t, 2)) }
