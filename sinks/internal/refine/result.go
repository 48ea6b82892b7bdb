package refine

// Counts account for every record: it is one of the Rows, the Duplicates or the Excluded.
type Counts struct {
	Rows, Duplicates, Excluded int64
	// Malformed counts the lines of another importer's files that are no JSON object.
	Malformed int64
	// Odd counts the values that do not fit their column's type.
	Odd int64
	// OddRows counts the Rows that have such a value, or for which a rule had no answer.
	OddRows int64
}

// Result is what a job, or a part of one, has written.
type Result struct {
	Counts
	// Columns are in table order.
	Columns []ColumnCounts
}

// ColumnCounts are zero for a column that rules derive.
type ColumnCounts struct {
	// Filled counts the values that fit.
	Filled int64
	// Misfits counts those that do not, except "" and "-", which say that there is no value.
	Misfits int64
}

// Add takes in the result of another part of the same job.
func (r *Result) Add(part Result) {
	r.Rows += part.Rows
	r.Duplicates += part.Duplicates
	r.Excluded += part.Excluded
	r.Malformed += part.Malformed
	r.Odd += part.Odd
	r.OddRows += part.OddRows
	if r.Columns == nil {
		r.Columns = make([]ColumnCounts, len(part.Columns))
	}
	for i, c := range part.Columns {
		r.Columns[i].Filled += c.Filled
		r.Columns[i].Misfits += c.Misfits
	}
}
