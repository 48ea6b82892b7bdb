//go:build real

package e2e

import "testing"

func TestRealCutOver(t *testing.T) { cutOver(newRealRig(t, 2).oldImporter(false)) }
func TestRealNewSourceTakesOver(t *testing.T) {
	newSourceTakesOver(newRealRig(t, 2).oldImporter(false))
}
