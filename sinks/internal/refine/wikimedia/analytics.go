package wikimedia

import (
	"bytes"

	"github.com/hourgate/hourgate/sinks/internal/refine/weblog"
)

// CleanProvenance reduces each wprov to its tag. Links are shared with all sorts of text stuck to them.
func CleanProvenance(analytics weblog.Pairs) {
	for i := range analytics {
		entry := &analytics[i]
		key := weblog.Trim(entry.Key)
		if entry.Null || !isWord(key, "wprov") {
			continue
		}
		value := weblog.Trim(entry.Value)
		end := weblog.Leading(value, func(c byte) bool { return 'a' <= c && c <= 'z' || weblog.IsDigit(c) })
		for at := 0; at < end && at+len("http") <= len(value); at++ {
			if isWord(value[at:at+len("http")], "http") {
				if at > 0 {
					end = at
				}
				break
			}
		}
		entry.Key, entry.Value = key, value[:end]
	}
}

// isWord compares with an ASCII word, in any case.
func isWord(text []byte, word string) bool {
	return len(text) == len(word) && bytes.EqualFold(text, []byte(word))
}

// PageID is false where the column is NULL.
func (r *Request) PageID() (int64, bool) { return r.Analytics.Integer("page_id", 64) }

// NamespaceID is false where the column is NULL.
func (r *Request) NamespaceID() (int32, bool) {
	n, ok := r.Analytics.Integer("ns", 32)
	return int32(n), ok
}
