package scan_test

import (
	"math/big"
	"math/rand/v2"
	"regexp"
	"testing"

	"github.com/hourgate/hourgate/internal/record/scan"
)

var (
	decimalNumber = regexp.MustCompile(`^[+-]?\d+(\.\d+)?([eE][+-]?\d+)?$`)
	hugeExponent  = regexp.MustCompile(`[eE][+-]?\d{4}`)
)

// compareWithBigNumbers lets exact arithmetic say whether a value is a whole number, and which.
func compareWithBigNumbers(t *testing.T, v scan.Value, text string) {
	t.Helper()
	unsigned, isUnsigned := v.Uint64()
	signed, isSigned := v.Int64()
	if hugeExponent.MatchString(text) { // Too slow for big.Rat.
		return
	}
	exact, whole := new(big.Rat), decimalNumber.MatchString(text)
	if whole {
		exact.SetString(text)
		whole = exact.IsInt()
	}
	want := exact.Num()
	if isUnsigned != (whole && want.IsUint64()) || isUnsigned && unsigned != want.Uint64() {
		t.Fatalf("%s as unsigned: got %d, %t", text, unsigned, isUnsigned)
	}
	if isSigned != (whole && want.IsInt64()) || isSigned && signed != want.Int64() {
		t.Fatalf("%s as signed: got %d, %t", text, signed, isSigned)
	}
}

func TestWholeNumbersAreReadExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	oneOf := func(parts ...string) string { return parts[random.IntN(len(parts))] }
	for range 20_000 {
		text := oneOf("", "", "-", "+", " ") +
			oneOf("0", "007", "12", "1200", "9223372036854775807", "9223372036854775808", "18446744073709551615", "18446744073709551616", "1,200", "") +
			oneOf("", "", ".", ".0", ".5", ".000000000000000000000", ".000000000000000000001") +
			oneOf("", "", "e", "e0", "E+06", "e-2", "e19", "e21", "e-30", "e99999999999999999999", "x")
		compareWithBigNumbers(t, quoted(text), text)
	}
}
