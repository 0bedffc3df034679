package testbed

// Wrapper is a foreign-data wrapper that reads. Its tables can be partitions, and an Append scans them all at once.
type Wrapper struct {
	// Options lists those that its servers and tables may have.
	Options []string
	// Scan returns the operator that yields a table's Columns. Its Open should leave anything slow to Next,
	// which under an Append has a goroutine of its own. Next may block, but must return once Open's context ends.
	Scan func(Table) Operator
}

// Table is a foreign table, as one query reads it.
type Table interface {
	Settings
	Counters
	// Option returns the value that the table gives an option, or else its server, or else "".
	Option(name string) string
	// Columns lists those that the query needs.
	Columns() []Column
	// Conditions has some that the query's rows must meet. The scan may leave out the rows that fail any, and need not:
	// the server tests them again. They hold from one Open to the next, and have constants in place of parameters and outer values.
	Conditions() []Expr
	// NewBatch returns an empty batch with those columns.
	NewBatch() *Batch
	// Parse reads the text of a value, for one of those columns by its index in the list.
	Parse(column int, text string) (Value, error)
}
