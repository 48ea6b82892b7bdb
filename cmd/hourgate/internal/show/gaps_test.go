package show

import (
	"strings"
	"testing"

	"github.com/hourgate/hourgate/internal/wire"
)

func TestACutListOfGapsSaysSo(t *testing.T) {
	var out strings.Builder
	Gaps(&out, &wire.Manifest{}, &wire.Gaps{Total: 1200, Gaps: []wire.Gap{{Host: "a", Process: "\x1b[2J\t", Count: 1}}})
	for _, want := range []string{"in 1,200 gaps", "The list is cut: only the largest 1 ", `\x1b[2J\t`} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in:\n%s", want, &out)
		}
	}
}
