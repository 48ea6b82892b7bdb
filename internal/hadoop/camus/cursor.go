package camus

import (
	"encoding/binary"
	"fmt"
)

// cursor reads Hadoop's primitive types. After the first error it is empty and yields zeros.
type cursor struct {
	rest []byte
	err  error
}

func (c *cursor) failf(format string, args ...any) {
	if c.err == nil {
		c.rest, c.err = nil, fmt.Errorf(format, args...)
	}
}

func (c *cursor) more() bool { return len(c.rest) > 0 }

// take never allocates, so a corrupt length costs nothing.
func (c *cursor) take(n int64) []byte {
	if n < 0 || n > int64(len(c.rest)) {
		c.failf("cut or corrupt: a field of %d bytes where %d remain", n, len(c.rest))
		return nil
	}
	taken := c.rest[:n]
	c.rest = c.rest[n:]
	return taken
}

// unsigned reads a big-endian number of at most 8 bytes.
func (c *cursor) unsigned(size int64) uint64 {
	var padded [8]byte
	copy(padded[8-size:], c.take(size))
	return binary.BigEndian.Uint64(padded[:])
}

func (c *cursor) int32() int32 { return int32(c.unsigned(4)) }
func (c *cursor) int64() int64 { return int64(c.unsigned(8)) }

func (c *cursor) bool() bool {
	b := c.unsigned(1)
	if b > 1 {
		c.failf("corrupt: %d where 0 or 1 belongs", b)
	}
	return b == 1
}

// count reads a variable-length integer that may not be negative. Its first byte is either the
// value or, from -113 down, says that one to four bytes follow.
func (c *cursor) count() int64 {
	first := int64(int8(c.unsigned(1)))
	switch {
	case first >= 0:
		return first
	case first <= -113 && first >= -116:
		return int64(c.unsigned(-112 - first))
	}
	c.failf("corrupt: a count is negative or longer than 32 bits")
	return 0
}

// counted reads bytes that follow their variable-length count, as in Hadoop's Text.
func (c *cursor) counted() []byte { return c.take(c.count()) }

// javaString reads bytes that follow their 16-bit count.
func (c *cursor) javaString() []byte { return c.take(int64(c.unsigned(2))) }
