// Package jobconf reads the files that configure Hadoop's jobs: XML, and Java's .properties.
package jobconf

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/magiconair/properties"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFileSize is twenty times Hadoop's own defaults.
const MaxFileSize = 4 << 20

// Read parses a file as Hadoop's XML if its name ends in .xml, and otherwise as Java properties. It does not
// expand ${name}.
func Read(name string) (map[string]string, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())), MaxFileSize+1))
	if err != nil {
		return nil, err
	}
	if len(data) > MaxFileSize {
		return nil, fmt.Errorf("%s is larger than %d MiB", name, MaxFileSize>>20)
	}
	if bytes.ContainsRune(data, '\uFFFD') {
		return nil, fmt.Errorf("%s is not UTF-8; save it as that", name)
	}
	parse := parseProperties
	if strings.EqualFold(filepath.Ext(name), ".xml") {
		parse = parseXML
	}
	found, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return found, nil
}

func parseProperties(data []byte) (map[string]string, error) {
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("<")) {
		return nil, errors.New("it looks like XML, so its name must end in .xml")
	}
	data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")) // The library ends a continued line at CR.
	p, err := (&properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}).LoadBytes(data)
	if err != nil {
		return nil, err
	}
	return p.Map(), nil
}

func parseXML(data []byte) (map[string]string, error) {
	var document struct {
		XMLName    xml.Name `xml:"configuration"`
		Properties []struct {
			Name      string  `xml:"name"`
			Value     *string `xml:"value"`
			NameAttr  string  `xml:"name,attr"`
			ValueAttr *string `xml:"value,attr"`
		} `xml:"property"`
		Others []struct{ XMLName xml.Name } `xml:",any"`
	}
	decoder := xml.NewDecoder(bytes.NewReader(data))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	if err := decoder.Decode(&document); err != nil {
		return nil, fmt.Errorf("not Hadoop's XML: %w", err)
	}
	if len(document.Others) > 0 { // Ignoring an include would silently drop its properties.
		return nil, fmt.Errorf("<%s> is not read, only <property>; copy the properties that it stands for into this file", document.Others[0].XMLName.Local)
	}
	found := map[string]string{}
	for i, p := range document.Properties {
		name := strings.TrimSpace(p.Name + p.NameAttr)
		if name == "" {
			return nil, fmt.Errorf("property %d has no name", i+1)
		}
		for _, value := range []*string{p.ValueAttr, p.Value} {
			if value != nil {
				found[name] = *value
			}
		}
	}
	return found, nil
}
