package history

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

// The limits of a file.
const (
	maxBytes    = 128 << 20
	maxLine     = 64 << 10
	maxPreamble = 1000 // Lines above the header; beeline and Spark log many.
)

// Hive's own separator is Ctrl-A.
const separators = ",\t;|\x01"

var (
	// decoration is a table's rules, a comment, or what Hive, beeline and Spark print after a result.
	decoration = regexp.MustCompile(`^([-+|:= ]+$|#|([\d,]+|No) rows? selected|Time taken: |Closing: \d|\d+: jdbc:hive2:)`)
	cutShort   = regexp.MustCompile(`^only showing top \d+ row`)
	total      = regexp.MustCompile(`(?i)^(grand )?(total|sum)s?:?$`)
	lineEnds   = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// sheet is a file's table, with whatever surrounds it taken away.
type sheet struct {
	separator  rune
	header     []string
	headerLine int
	body       string
}

// row holds the cells of the known columns. A NULL or empty one is absent.
type row struct {
	line  int
	cells map[string]string
}

func atLine(line int, err error) error { return fmt.Errorf("line %d: %w", line, err) }

func openSheet(input io.Reader) (*sheet, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(input, encoding.BOMOverride(encoding.UTF8.NewDecoder())), maxBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(data) > maxBytes:
		return nil, fmt.Errorf("the file is over %d MiB: export only recent weeks", maxBytes>>20)
	case slices.Contains(data, 0):
		return nil, errors.New("the file is not UTF-8 text: save it as CSV or TSV, uncompressed")
	}
	text, number := lineEnds.Replace(string(data)), 0
	for line := range strings.Lines(text) {
		if number++; len(line) > maxLine {
			return nil, atLine(number, fmt.Errorf("it is over %d KiB long", maxLine>>10))
		}
	}
	for number = 1; number <= maxPreamble && text != ""; number++ {
		var line string
		line, text, _ = strings.Cut(text, "\n")
		for _, separator := range separators {
			cells, _ := newCSV(line, separator).Read()
			if header := columnNames(cells); len(header) > 1 && (slices.Contains(header, "count_actual") || slices.Contains(header, "count_unique")) {
				s := &sheet{separator: separator, header: header, headerLine: number, body: text}
				return s, s.checkHeader()
			}
		}
	}
	return nil, errors.New("no line is a header with count_actual or count_unique, set off by commas, tabs, semicolons or |; " +
		"Hive and spark-sql print one with hive.cli.print.header=true")
}

func newCSV(text string, separator rune) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace = separator, -1, separator != '\t'
	return r
}

// clean makes wide digits and odd spaces plain, and drops the single quotes of beeline's older formats.
func clean(cell string) string { return strings.Trim(strings.TrimSpace(norm.NFKC.String(cell)), "'`") }

// columnNames turns "stats.Count Actual" into count_actual.
func columnNames(cells []string) []string {
	names := make([]string, len(cells))
	for i, cell := range cells {
		name := strings.ToLower(clean(cell[strings.LastIndexByte(cell, '.')+1:]))
		names[i] = strings.Join(strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "_")
		if names[i] == "source" {
			names[i] = sourceColumn
		}
	}
	return names
}

func (s *sheet) has(column string) bool { return slices.Contains(s.header, column) }

func (s *sheet) checkHeader() error {
	if s.has("hostname") {
		return atLine(s.headerLine, errors.New("column hostname shows that these are figures by host: export the hourly table"))
	}
	for i, name := range s.header {
		if isKnown(name) && slices.Contains(s.header[:i], name) {
			return atLine(s.headerLine, fmt.Errorf("two columns are named %s", name))
		}
	}
	return nil
}

// each visits the rows that hold data.
func (s *sheet) each(visit func(row) error) error {
	reader := newCSV(s.body, s.separator)
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if parse, ok := errors.AsType[*csv.ParseError](err); ok {
			return atLine(s.headerLine+parse.StartLine, parse.Err)
		} else if err != nil {
			return err
		}
		line, _ := reader.FieldPos(0)
		r := row{line: s.headerLine + line}
		if r.cells, err = s.known(cells); r.cells != nil {
			err = visit(r)
		}
		if err != nil {
			return atLine(r.line, err)
		}
	}
}

// known returns nil for a line that holds no data.
func (s *sheet) known(cells []string) (map[string]string, error) {
	for i := range cells {
		cells[i] = clean(cells[i])
	}
	first := slices.IndexFunc(cells, func(cell string) bool { return cell != "" })
	if first < 0 {
		return nil, nil
	}
	isNote := len(cells) != len(s.header) || strings.Join(cells[first+1:], "") == ""
	text := strings.Join(cells[first:], "")
	switch {
	case cutShort.MatchString(text):
		return nil, errors.New("the table is cut short: give show() a larger number, or write it as CSV")
	case isNote && decoration.MatchString(text), strings.Trim(text, "-+:= ") == "", total.MatchString(cells[first]):
		return nil, nil
	case len(cells) < len(s.header) || strings.Join(cells[len(s.header):], "") != "":
		return nil, fmt.Errorf("it has %d fields, and the header on line %d has %d", len(cells), s.headerLine, len(s.header))
	case first < len(s.header) && columnNames(cells[first : first+1])[0] == s.header[first] && slices.Equal(columnNames(cells), s.header):
		return nil, nil // Beeline repeats the header, and so do Spark's part files when joined.
	}
	known := map[string]string{}
	for i, name := range s.header {
		if isKnown(name) && !isNull(cells[i]) {
			known[name] = cells[i]
		}
	}
	return known, nil
}

func isNull(cell string) bool {
	return slices.Contains([]string{"", "null", `\n`, `\\n`, "na", "n/a", "#n/a", "nan", "none", "-"}, strings.ToLower(cell))
}
