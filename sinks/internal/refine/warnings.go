package refine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hourgate/hourgate/internal/arith"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/words"
)

const (
	// maxColumnWarnings is how many columns are named for each kind of fault.
	maxColumnWarnings = 10
	// usualDuplicates is the percentage of an hour that producers' retries explain.
	usualDuplicates = 1
)

// requestColumns are those of Wikimedia's that any hour of requests fills. Many others are often empty.
var requestColumns = []string{"ip", "http_status", "response_size", "http_method", "uri_host", "uri_path", "user_agent"}

// Warnings says what makes a whole hour's table less than it seems. It quotes names from the
// configuration, and nothing from the records.
func Warnings(job Job, r Result) (warnings []string) {
	if r.Rows > 0 {
		columns := columnsOf(job.Table, job.Fields.Fields)
		warnings = slices.Concat(emptyRequestColumns(columns, r), emptyOwnColumns(columns, r), misfits(columns, r), missingDatabases(job))
	}
	if records := r.Rows + r.Duplicates + r.Excluded; arith.Percent(r.Duplicates, records) > usualDuplicates {
		warnings = append(warnings, fmt.Sprintf("dropped %s of %s records as duplicates", words.Number(r.Duplicates), words.Number(records)))
	}
	if r.Malformed > 0 {
		warnings = append(warnings, fmt.Sprintf("dropped %s of another importer's files that held no JSON record", words.Count(r.Malformed, "line")))
	}
	return warnings
}

const envelopeAdvice = "set fields.root if the records are inside an envelope; `hourgate init` writes both from a sample"

func emptyRequestColumns(columns []column, r Result) []string {
	var empty []string
	for i, c := range columns {
		if c.own == "" && r.Columns[i].Filled == 0 && slices.Contains(requestColumns, c.Name) {
			empty = append(empty, c.Name)
		}
	}
	// A site may leave out one or two, such as the address, but no table is of use without the status or the path.
	if 2*len(empty) < len(requestColumns) && !slices.Contains(empty, "http_status") && !slices.Contains(empty, "uri_path") {
		return nil
	}
	subject := "column " + empty[0] + " is"
	if len(empty) > 1 {
		subject = "the request columns " + strings.Join(empty, ", ") + " are"
	}
	return []string{subject + " NULL in every row: list your own keys under the loader's `columns`, and " + envelopeAdvice}
}

func emptyOwnColumns(columns []column, r Result) (warnings []string) {
	var reading int
	for i, c := range columns {
		if c.own == "" || c.derive != nil {
			continue
		}
		switch reading++; {
		case r.Columns[i].Filled > 0:
		case c.fallback != nil:
			warnings = append(warnings, fmt.Sprintf("column %s has only its defaults in every row", c.Name))
		default:
			warnings = append(warnings, fmt.Sprintf("column %s is NULL in every row", c.Name))
		}
	}
	if mostlyEmpty := 2*len(warnings) > reading; mostlyEmpty {
		return append(firstFew(warnings, "no value in any row"), "most columns are empty: check each `from` and `type` under the loader's `columns`, and "+envelopeAdvice)
	}
	return firstFew(warnings, "no value in any row")
}

func misfits(columns []column, r Result) (warnings []string) {
	for i, c := range columns {
		n := r.Columns[i].Misfits
		if n == 0 {
			continue
		}
		fault := "did not fit the type " + c.typeName()
		if c.Type == conversions[config.TypeTimestamp].stored {
			fault = "could not be read or believed as a time"
		}
		warnings = append(warnings, fmt.Sprintf("column %s lost %s that %s", c.Name, words.Count(n, "value"), fault))
	}
	return firstFew(warnings, "values that did not fit")
}

func (c column) typeName() string {
	if c.own != "" {
		return c.own
	}
	return strings.ToLower(string(c.Type))
}

func firstFew(warnings []string, fault string) []string {
	if more := len(warnings) - maxColumnWarnings; more > 0 {
		return append(warnings[:maxColumnWarnings], fmt.Sprintf("%s had %s", words.Count(int64(more), "more column"), fault))
	}
	return warnings
}

func missingDatabases(job Job) (warnings []string) {
	for _, need := range [][2]string{{config.TypeGeo, cityProperty}, {config.TypeISP, ispProperty}} {
		if kind, property := need[0], need[1]; hasColumnOfType(job.Table, kind) && strings.TrimSpace(job.Properties[property]) == "" {
			warnings = append(warnings, fmt.Sprintf("columns of the type %s are Unknown in every row: set the property %s", kind, property))
		}
	}
	return warnings
}
