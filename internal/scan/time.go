package scan

import "time"

const (
	firstSecond = -62135596800 // 0001-01-01T00:00:00Z
	lastSecond  = 253402300799 // 9999-12-31T23:59:59Z

	// As seconds this is in the year 5138 and as milliseconds in 1973, so no real log is misread.
	firstMillisecond = 100_000_000_000
)

// Time reads ISO 8601, the access-log form, or Unix seconds or milliseconds (bare or quoted), and drops any
// fraction of a second. With no zone the time is UTC. It must exist, and lie in the years 0001 to 9999.
func (v Value) Time() (unixSeconds int64, ok bool) {
	var scratch [64]byte
	text := v.Text(scratch[:])
	switch {
	case at(text, 0) == '[' && at(text, len(text)-1) == ']':
		unixSeconds, ok = accessLogTime(text[1 : len(text)-1])
	case at(text, 2) == '/':
		unixSeconds, ok = accessLogTime(text)
	case at(text, 4) == '-' || at(text, 8) == 'T':
		unixSeconds, ok = isoTime(text)
	default:
		unixSeconds, ok = unixTime(text)
	}
	if !ok || unixSeconds < firstSecond || unixSeconds > lastSecond {
		return 0, false
	}
	return unixSeconds, true
}

// isoTime reads 2026-03-01T14:00:00.5+01:00 and 20260301T140000Z. Seconds, fraction and zone are optional.
func isoTime(text []byte) (int64, bool) {
	r := timeReader{text: text}
	year := r.number(4)
	r.skip('-')
	month := r.number(2)
	r.skip('-')
	day := r.number(2)
	r.require(r.skip('T') || r.skip(' ') || r.skip('t'))
	return r.finish(year, month, day)
}

// accessLogTime reads 01/Mar/2026:14:00:00 +0100.
func accessLogTime(text []byte) (int64, bool) {
	r := timeReader{text: text}
	day := r.number(2)
	r.require(r.skip('/'))
	month := 1
	for month <= 12 && !r.skipWord(time.Month(month).String()[:3]) {
		month++
	}
	r.require(r.skip('/'))
	year := r.number(4)
	r.require(r.skip(':'))
	return r.finish(year, month, day)
}

// unixTime reads a number that is not negative. It may have an exponent, as Java prints a double.
func unixTime(text []byte) (int64, bool) {
	if !isDigit(at(text, 0)) || skipNumber(text, 0) != len(text) {
		return 0, false
	}
	r := timeReader{text: text}
	whole := r.digits()
	r.skip('.')
	fraction := r.digits()
	length := len(whole)
	if r.skip('e') || r.skip('E') {
		r.skip('+')
		exponent, ok := Value{Number, text[r.next:]}.Uint64()
		if !ok || exponent > 18 {
			return 0, false
		}
		length += int(exponent)
	}
	if length > 18 { // More could overflow.
		return 0, false
	}
	var n int64
	for i := range length {
		digit := max(at(whole, i), at(fraction, i-len(whole)), '0')
		n = n*10 + int64(digit-'0')
	}
	if n >= firstMillisecond {
		n /= 1000
	}
	return n, true
}

// timeReader reads a time from left to right. A mistake is remembered, and reported by finish.
type timeReader struct {
	text []byte
	next int
	bad  bool
}

// finish reads the time of day and the zone, which must end the text, and joins them to a date.
func (r *timeReader) finish(year, month, day int) (int64, bool) {
	hour := r.number(2)
	r.skip(':')
	minute, second := r.number(2), 0
	if r.skip(':') || isDigit(at(r.text, r.next)) {
		second = r.number(2)
		if r.skip('.') || r.skip(',') {
			r.require(len(r.digits()) > 0)
		}
	}
	offset := r.zone()
	if r.bad || r.next != len(r.text) || month < 1 || month > 12 || day < 1 || day > daysIn(year, month) ||
		hour > 23 || minute > 59 || second > 60 {
		return 0, false
	}
	second = min(second, 59) // A leap second stays in its own hour.
	return time.Date(year, time.Month(month), day, hour, minute, second, 0, time.UTC).Unix() - int64(offset), true
}

// zone reads Z, UTC, ±hh, ±hhmm, ±hh:mm or nothing, as seconds east of UTC.
func (r *timeReader) zone() int {
	r.skip(' ')
	if r.next == len(r.text) || r.skip('Z') || r.skip('z') || r.skipWord("UTC") {
		return 0
	}
	sign := 1
	if !r.skip('+') {
		sign = -1
		r.require(r.skip('-'))
	}
	hours, minutes := r.number(2), 0
	if r.skip(':') || r.next < len(r.text) {
		minutes = r.number(2)
	}
	r.require(hours <= 23 && minutes <= 59)
	return sign * (hours*3600 + minutes*60)
}

func (r *timeReader) number(width int) (n int) {
	for range width {
		c := at(r.text, r.next)
		r.require(isDigit(c))
		n = n*10 + int(c-'0')
		r.next++
	}
	return n
}

func (r *timeReader) digits() []byte {
	end := skipDigits(r.text, r.next)
	if end == failed {
		return nil
	}
	digits := r.text[r.next:end]
	r.next = end
	return digits
}

func (r *timeReader) skip(c byte) bool {
	if at(r.text, r.next) != c {
		return false
	}
	r.next++
	return true
}

func (r *timeReader) skipWord(word string) bool {
	end := skipWord(r.text, r.next, word)
	r.next = max(r.next, end)
	return end != failed
}

func (r *timeReader) require(ok bool) {
	if !ok {
		r.bad = true
	}
}

func daysIn(year, month int) int {
	switch month {
	case 4, 6, 9, 11:
		return 30
	case 2:
		if year%4 == 0 && (year%100 != 0 || year%400 == 0) {
			return 29
		}
		return 28
	default:
		return 31
	}
}
