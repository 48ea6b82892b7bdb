package layout

import (
	"fmt"
	"regexp"
	"strconv"
)

// SegmentName says which commit a file belongs to. From it the gate can recognise an orphan: a file whose
// commit never happened.
type SegmentName struct {
	Topic     string
	Partition int32
	Epoch     int
	// From is the first offset of the commit.
	From int64
}

// With returns the file's name. The nonce keeps two attempts at a commit apart. The prefix keeps
// Hadoop from hiding the files of a topic that begins with an underscore.
func (n SegmentName) With(nonce, extension string) string {
	return fmt.Sprintf("part.%s.%d.%d.%019d.%s.json.%s", n.Topic, n.Partition, n.Epoch, n.From, nonce, extension)
}

var segmentName = regexp.MustCompile(`^part\.(.+)\.(\d{1,9})\.(\d{1,9})\.(\d{19})\.\w+\.json\.\w+$`)

// ParseSegmentName reads what With wrote.
func ParseSegmentName(name string) (SegmentName, bool) {
	m := segmentName.FindStringSubmatch(name)
	if m == nil {
		return SegmentName{}, false
	}
	partition, _ := strconv.ParseInt(m[2], 10, 32)
	epoch, _ := strconv.Atoi(m[3])
	from, err := strconv.ParseInt(m[4], 10, 64)
	return SegmentName{Topic: m[1], Partition: int32(partition), Epoch: epoch, From: from}, err == nil
}
