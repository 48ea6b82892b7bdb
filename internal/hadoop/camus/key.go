package camus

import (
	"fmt"
	"regexp"
	"time"
)

// Key is Camus's record of how far it had read one partition.
type Key struct {
	Topic     string
	Partition int32
	// Offset is the next to read.
	Offset int64
	// Time is that of the last message read, which need not be the latest.
	Time time.Time
}

// Kafka allowed 255 characters until 0.10.
var topicName = regexp.MustCompile(`^[a-zA-Z0-9._-]{1,255}$`)

// decodeKey reads Camus's EtlKey. It ignores the map of properties at the end.
func decodeKey(data []byte) (Key, error) {
	c := cursor{rest: data}
	var key Key
	c.javaString() // leaderId
	key.Partition = c.int32()
	c.int64() // beginOffset
	key.Offset = c.int64()
	c.int64() // The message's checksum.
	key.Topic = string(c.javaString())
	key.Time = time.UnixMilli(c.int64()).UTC()
	c.javaString() // server
	c.javaString() // service
	switch {
	case c.err != nil:
		return Key{}, c.err
	case !topicName.MatchString(key.Topic):
		return Key{}, fmt.Errorf("corrupt: %.80q is not the name of a Kafka topic", key.Topic)
	case key.Partition < 0 || key.Offset < 0:
		return Key{}, fmt.Errorf("corrupt: topic %s has partition %d at offset %d", key.Topic, key.Partition, key.Offset)
	}
	return key, nil
}
