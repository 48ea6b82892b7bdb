// Package infer writes a configuration for the records in a sample.
//
// A wrong field gives a false verdict or drops rows, while a null one only measures less. So a key
// becomes a host, a sequence or an id only if both its name and its values say that it is one.
package infer

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/record/scan"
	"github.com/hourgate/hourgate/internal/words"
)

// The size of the sample that callers should take.
const (
	MaxRecords = 10_000
	MaxBytes   = 32 << 20
)

// Origin is the topic that a sample came from. It is zero for files.
type Origin struct {
	Kafka config.Kafka
	Topic string
}

// sample is the records, without any prefix or envelope, and what is known of their keys.
type sample struct {
	records [][]byte
	refused int // Messages that were not JSON objects.
	root    string
	keys    []*key // In the order in which they first appear.
}

// choice is the key that a field should name, or "" for null, and the comment that explains it.
type choice struct{ path, why string }

// Configuration returns commented YAML for a sample. It quotes the names of keys, but never a value from a
// message. The warnings are the doubts that the user must see even without reading the YAML.
func Configuration(messages [][]byte, from Origin) (text string, warnings []string, err error) {
	s, err := newSample(messages)
	if err != nil {
		return "", nil, err
	}
	p := plan{sample: s, from: from}
	if p.time, p.zoneless, err = s.chooseTime(); err != nil {
		return "", nil, err
	}
	p.host, p.ephemeral = s.chooseHost()
	p.sequence, p.process = s.chooseSequence(p.time.path, p.host.path)
	p.id = s.chooseID()
	text = p.yaml()
	if _, err := config.Parse("the configuration for this sample", []byte(text)); err != nil {
		return "", nil, err
	}
	warnings = s.timeDoubts(p.time.path)
	if p.sequence.path == "" && len(s.named(slices.Concat(sequenceNames, counterNames)...)) > 0 {
		warnings = append(warnings, "fields.sequence is null: "+p.sequence.why)
	}
	if p.zoneless {
		warnings = append(warnings, "the times name no zone, and are taken as UTC: if the servers use local time, correct time_zone")
	}
	if s.refused > 0 {
		warnings = append(warnings, fmt.Sprintf("%s of %s in the sample cannot be read, and would go to quarantine",
			words.Number(int64(s.refused)), words.Count(int64(len(messages)), "record")))
	}
	return text, warnings, nil
}

func newSample(messages [][]byte) (*sample, error) {
	if len(messages) == 0 {
		return nil, errors.New("the input is empty: it holds no records")
	}
	s, binary := &sample{}, 0
	scanner := scan.New(config.Format{}, scan.WideRules)
	for _, message := range messages {
		if err := scanner.Scan(message, &scan.Record{}); err == nil {
			s.records = append(s.records, scan.TrimPrefix(message))
		} else if s.refused++; errors.Is(err, scan.ErrBinary) {
			binary++
		}
	}
	// A binary file that is split at line feeds gives some lines that look like text.
	if len(s.records) == 0 && binary > 0 || binary > len(s.records) {
		return nil, errors.New("the sample is binary, as Avro and Protobuf are: hourgate reads only JSON")
	} else if s.refused > len(s.records) {
		return nil, fmt.Errorf("%s of %s in the sample cannot be read: each line or message must be one whole JSON object, not an array, part of an object, CSV or plain text",
			words.Number(int64(s.refused)), words.Count(int64(len(messages)), "record"))
	}
	top := shapeOf(s.records)
	if s.root = top.envelope(); s.root != "" {
		var inner [][]byte
		s.each([]string{s.root}, func(_ []byte, values []scan.Value) {
			if values[0].Kind == scan.Object {
				inner = append(inner, values[0].Raw)
			} else {
				s.refused++
			}
		})
		s.records, top = inner, top.members[s.root]
	}
	s.countValues(top.paths())
	return s, nil
}

// each visits the values at some paths of every record. They are read as the daemon will read them.
func (s *sample) each(paths []string, visit func(record []byte, values []scan.Value)) {
	picker := scan.NewPicker("", paths)
	for _, record := range s.records {
		if values, err := picker.Pick(record); err == nil {
			visit(record, values)
		}
	}
}

// nearlyAll reports whether part is at least 90% of whole. It is false if whole is 0.
func nearlyAll(part, whole int) bool { return whole > 0 && part*10 >= whole*9 }
