//go:build !amd64 || purego

package scan

// skipUnwanted leaves every member to the Picker. On amd64 it is a short cut.
func skipUnwanted(_ []byte, i int, _ []guess) (next, members int) { return i, 0 }
