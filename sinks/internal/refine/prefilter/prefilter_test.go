package prefilter

import (
	"math/rand/v2"
	"regexp"
	"testing"
)

func TestWhatIsRuledOut(t *testing.T) {
	for _, c := range []struct {
		pattern, text string
		may           bool
	}{
		{`Edge?/(\d+)`, "Edg/1", true},
		{`Edge?/(\d+)`, "Edg 1", false},
		{`Chrome/.*Mobile`, "Chrome/1", false},
		{`Sa\d+fe|Sun.*set`, "Sun fe", false},
		{`(?i)kiosk`, "\u212aio\u017fk", true},
		{`(bot|)\d+`, "", true},
	} {
		var s Set
		n, err := s.Add(c.pattern)
		if err != nil || s.Scan(c.text).MayMatch(n) != c.may {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func randomPattern(r *rand.Rand, depth int) string {
	if depth == 0 {
		atoms := []string{"a", "b", "ab", "Ba", "é", "[ab]", "[^a]", ".", "^", "$", `\b`, ""}
		return atoms[r.IntN(len(atoms))]
	}
	a, b := randomPattern(r, depth-1), randomPattern(r, r.IntN(depth))
	forms := []string{a + b, b + a, "(" + a + "|" + b + ")", "(?:" + b + "|" + a + ")", "(?i:" + a + ")",
		"(?:" + a + ")" + []string{"?", "*", "+", "{0,2}", "{2}"}[r.IntN(5)]}
	return forms[r.IntN(len(forms))]
}

func TestNoMatchIsRuledOut(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var s Set
	var patterns []*regexp.Regexp
	for range 1000 {
		pattern := randomPattern(r, 5)
		if _, err := s.Add(pattern); err != nil {
			t.Fatal(err)
		}
		patterns = append(patterns, regexp.MustCompile(pattern))
	}
	var ruledOut int
	for range 300 {
		var text string
		for range r.IntN(10) {
			text += []string{"a", "b", "B", "é", "É", " "}[r.IntN(6)]
		}
		found := s.Scan(text)
		for n, pattern := range patterns {
			if !found.MayMatch(n) {
				if ruledOut++; pattern.MatchString(text) {
					t.Fatalf("%s matches %q", pattern, text)
				}
			}
		}
	}
	if ruledOut < 30_000 {
		t.Errorf("only %d were ruled out", ruledOut)
	}
}
