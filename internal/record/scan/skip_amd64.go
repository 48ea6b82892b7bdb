package scan

// skipUnwanted passes over the members from i on that are as guessed, wanted by no path, and a string
// with no escape but \" and a comma after it. It returns the index after them and their number. It
// refuses nothing: the Picker takes over at the start of any other member.
//
//go:noescape
func skipUnwanted(b []byte, i int, guesses []guess) (next, members int)
