package weblog

import (
	"bytes"
	"strconv"

	"github.com/hourgate/hourgate/internal/storage/table"
)

// MaxPairs is the most parts that a header may have. Finding repeated keys takes its square.
const MaxPairs = 1024

// Pairs is a header such as `a=1;b=2`. It is empty only where the map is NULL.
type Pairs []table.Entry

// Split fills p, reusing its memory, with every part of the header. It leaves p empty and
// returns false if there are more than MaxPairs.
func (p *Pairs) Split(header []byte) bool {
	*p = (*p)[:0]
	if header == nil || string(header) == "-" {
		return true
	}
	for more := true; more; {
		if len(*p) == MaxPairs {
			*p = (*p)[:0]
			return false
		}
		var part []byte
		part, header, more = cut(header, ';')
		key, value, hasValue := cut(part, '=')
		*p = append(*p, table.Entry{Key: key, Value: value, Null: !hasValue})
	}
	return true
}

func cut(text []byte, separator byte) (before, after []byte, found bool) {
	if i := bytes.IndexByte(text, separator); i >= 0 {
		return text[:i], text[i+1:], true
	}
	return text, nil, false
}

// KeepLast leaves each key once, with its last value.
func (p *Pairs) KeepLast() {
	kept := (*p)[:0]
parts:
	for _, entry := range *p {
		for i := range kept {
			if bytes.Equal(kept[i].Key, entry.Key) {
				kept[i] = entry
				continue parts
			}
		}
		kept = append(kept, entry)
	}
	*p = kept
}

// Value is trimmed. It is empty for a key that is absent or has no value.
func (p Pairs) Value(key string) []byte {
	for i := range p {
		if string(p[i].Key) == key {
			return Trim(p[i].Value)
		}
	}
	return nil
}

// Integer reads a key's value as a signed number of so many bits, and cuts off a decimal fraction.
func (p Pairs) Integer(key string, bits int) (int64, bool) {
	whole, fraction, _ := cut(p.Value(key), '.')
	digits := whole
	if Begins(whole, "-", "+") {
		digits = whole[1:]
	}
	if Leading(digits, IsDigit) < len(digits) || Leading(fraction, IsDigit) < len(fraction) {
		return 0, false
	}
	if len(digits) == 0 {
		return 0, len(fraction) > 0
	}
	n, err := strconv.ParseInt(string(whole), 10, bits)
	return n, err == nil
}
