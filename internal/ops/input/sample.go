package input

import (
	"bytes"
	"context"
	"errors"
)

var errEnough = errors.New("the sample is full")

// Sample returns the first records of each file. The files share the limits equally, and each is read
// until it has reached its part of either.
func Sample(ctx context.Context, files []string, mostRecords, mostBytes int) (sample [][]byte, err error) {
	for i, file := range files {
		if mostRecords <= 0 || mostBytes <= 0 {
			break
		}
		filesLeft, records, size := len(files)-i, 0, 0
		err := EachRecord(file, func(record []byte) error {
			sample = append(sample, bytes.Clone(record))
			if records, size = records+1, size+len(record); records >= mostRecords/filesLeft || size >= mostBytes/filesLeft {
				return errEnough
			}
			return ctx.Err()
		})
		if err != nil && !errors.Is(err, errEnough) {
			return nil, err
		}
		mostRecords, mostBytes = mostRecords-records, mostBytes-size
	}
	return sample, nil
}
