package scan

import "bytes"

const (
	byteOrderMark = "\ufeff"
	// RegistryPrefix is the length of what a schema registry's serializer puts first: a zero byte, and
	// four for the schema's id.
	RegistryPrefix = 5
	// binarySample is how much of a message is searched for bytes that no text has.
	binarySample = 256
)

// TrimPrefix returns a message without the byte order mark or registry prefix that stands before its JSON.
func TrimPrefix(message []byte) []byte {
	if at(message, 0) == '{' {
		return message
	}
	text := message
	if len(text) > RegistryPrefix && text[0] == 0 {
		text = text[RegistryPrefix:]
	}
	text = bytes.TrimPrefix(text, []byte(byteOrderMark))
	if rest := bytes.TrimLeft(text, " \t\r\n"); at(rest, 0) == '{' {
		return text
	}
	return message
}

// isBinary reports whether a message that is not JSON is no text at all.
func isBinary(message []byte) bool {
	for _, c := range message[:min(len(message), binarySample)] {
		if c < '\t' || c > '\r' && c < '\x1b' {
			return true
		}
	}
	return false
}
