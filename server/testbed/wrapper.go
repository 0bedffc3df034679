package testbed

// Wrapper is a foreign-data wrapper that reads. Its tables can be partitions, and an Append scans them all at once.
type Wrapper struct {
	// Options lists those that its servers and tables may have.
	Options []string
	// Scan returns the operator that yields a table's Columns. Its Open should leave anything slow to Next.
	Scan func(Table) Operator
}

// Table is a foreign table, as one query reads it.
type Table interface {
	// Option returns the value that the table gives an option, or else its server, or else "".
	Option(name string) string
	// Columns lists those that the query needs.
	Columns() []Column
	// NewBatch returns an empty batch with those columns.
	NewBatch() *Batch
	// Parse reads the text of a value, for one of those columns by its index in the list.
	Parse(column int, text string) (Value, error)
}
