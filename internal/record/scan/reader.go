package scan

// reader reads a number or a time from left to right. It remembers a mistake, so that only the end is checked.
type reader struct {
	text []byte
	next int
	bad  bool
}

// complete reports that the whole text was read without a mistake.
func (r *reader) complete() bool { return !r.bad && r.next == len(r.text) }

func (r *reader) require(ok bool) {
	if !ok {
		r.bad = true
	}
}

func (r *reader) peek() byte { return at(r.text, r.next) }

func (r *reader) skip(c byte) bool {
	if r.peek() != c {
		return false
	}
	r.next++
	return true
}

func (r *reader) skipWord(word string) bool {
	end := skipWord(r.text, r.next, word)
	r.next = max(r.next, end)
	return end != failed
}

// sign passes an optional sign, and reports whether it was a minus.
func (r *reader) sign() (negative bool) { return !r.skip('+') && r.skip('-') }

// number reads exactly so many digits.
func (r *reader) number(width int) (n int) {
	for range width {
		r.require(isDigit(r.peek()))
		n = n*10 + int(r.peek()-'0')
		r.next++
	}
	return n
}

// digits reads one digit or more.
func (r *reader) digits() []byte {
	digits := r.while(isDigit)
	r.require(len(digits) > 0)
	return digits
}

func (r *reader) while(wanted func(byte) bool) []byte {
	start := min(r.next, len(r.text))
	end := start
	for end < len(r.text) && wanted(r.text[end]) {
		end++
	}
	r.next += end - start
	return r.text[start:end]
}

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }
