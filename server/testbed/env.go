package testbed

// Setting is one that a program adds. It is set, shown and listed as the built-in ones are.
type Setting struct {
	// Name has a dot, as in "radix.bits".
	Name, Description string
	// Type is "bool", "integer", "real" or "string".
	Type    string
	Default string
	// Min and Max bound a number, unless both are 0.
	Min, Max float64
}

// Settings reads those of the statement at hand, added or built in. A wrong name or type fails the statement.
type Settings interface {
	Text(name string) string
	// Number is in the unit that pg_settings gives.
	Number(name string) float64
	Bool(name string) bool
}

// Counters keeps figures for a node of the plan.
type Counters interface {
	// Count adds to a figure that EXPLAIN ANALYZE shows. It is summed over workers and loops, and costs nothing without ANALYZE.
	Count(label string, n int64)
}

// Resources lends an operator what the built-in ones have. Any goroutine may use it. When a run ends, the server takes it all back.
type Resources interface {
	Settings
	Counters
	// Fits reports whether so many bytes may be held. Past that, a built-in operator would spill.
	Fits(bytes int64) bool
	// Hold says how many bytes are held now. It fails past max_statement_memory.
	Hold(bytes int64) error
	// NewSpill returns an empty list in a temporary file.
	NewSpill() Spill
	// Parallel runs tasks 0 to n-1, on this goroutine and on the parallel workers that are free, and waits for them.
	// Use it in place of go statements: a panic in a task fails the statement, and not the process.
	Parallel(n int, do func(task int) error) error
}

// Spill is a list of rows in a temporary file, which counts toward temp_file_limit and Spilled Bytes.
type Spill interface {
	// Add appends some rows. The columns must have the same types each time.
	Add(cols []*Vector, rows []int32) error
	// Read passes all the rows to consume, in order. Several goroutines may read at once, and each may read again.
	Read(consume func(*Batch) error) error
}
