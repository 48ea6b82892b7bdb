// Package input reads records from the files that a user names.
package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/hourgate/hourgate/internal/record/lines"
	"github.com/hourgate/hourgate/internal/record/scan"
)

// EachRecord visits the lines of a file that are not blank, or those of standard input if the name is "-".
// A record is valid only during the call. An error begins with the file's name.
func EachRecord(name string, visit func([]byte) error) error {
	file := os.Stdin
	if name != "-" {
		var err error
		if file, err = os.Open(name); err != nil {
			return fmt.Errorf("%s: %w", name, errors.Unwrap(err))
		}
		defer func() { _ = file.Close() }()
	}
	if err := eachRecordIn(file, visit); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func eachRecordIn(file io.Reader, visit func([]byte) error) error {
	reader, err := lines.Open(file)
	if err != nil {
		return err
	}
	defer reader.Close()
	for first := true; ; first = false {
		line, err := nextLine(reader)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if first && (bytes.HasPrefix(line, []byte("\xff\xfe")) || bytes.HasPrefix(line, []byte("\xfe\xff"))) {
			return errors.New("the file is UTF-16: save it as UTF-8")
		}
		if first && bytes.Contains(line, []byte("}\r{")) {
			return errors.New("the lines end in CR alone: save the file with LF or CRLF line ends")
		}
		// A log that is rotated by copying and truncating can begin with a long run of zero bytes.
		if text := bytes.TrimLeft(line, "\x00"); len(line)-len(text) > scan.RegistryPrefix {
			line = text
		}
		// Files that were joined have a byte order mark on later lines too.
		line = bytes.TrimSuffix(bytes.TrimPrefix(line, []byte("\ufeff")), []byte("\r"))
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		if err := visit(line); err != nil {
			return err
		}
	}
}

// nextLine does not end a line inside a schema registry's prefix: the id 10, for one, holds a line feed.
func nextLine(reader *lines.Reader) ([]byte, error) {
	line, err := reader.Next()
	for err == nil && len(line) > 0 && len(line) < scan.RegistryPrefix && line[0] == 0 {
		start := bytes.Clone(line)
		if line, err = reader.Next(); errors.Is(err, io.EOF) {
			return start, nil
		}
		line = append(append(start, '\n'), line...)
	}
	return line, err
}
