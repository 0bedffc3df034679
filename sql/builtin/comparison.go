package builtin

// Comparison is one of the six comparison operators, as the set of outcomes that it accepts.
type Comparison uint8

// The comparisons.
const (
	Less Comparison = 1 << iota
	Equal
	Greater
	LessOrEqual    = Less | Equal
	GreaterOrEqual = Greater | Equal
	NotEqual       = Less | Greater
)

// Accepts reports whether the comparison holds of operands whose order is -1, 0 or +1.
func (c Comparison) Accepts(order int) bool { return c>>uint(order+1)&1 != 0 }

// Commuted is the comparison with its operands swapped.
func (c Comparison) Commuted() Comparison { return c&Equal | c&Less<<2 | c&Greater>>2 }

// Negated is the comparison that holds where c is false.
func (c Comparison) Negated() Comparison { return c ^ (Less | Equal | Greater) }

// String is the operator.
func (c Comparison) String() string {
	return [...]string{Less: "<", Equal: "=", Greater: ">", LessOrEqual: "<=", GreaterOrEqual: ">=", NotEqual: "<>"}[c]
}

// Suffix ends the function's name in PostgreSQL, as in int4eq.
func (c Comparison) Suffix() string {
	return [...]string{Less: "lt", Equal: "eq", Greater: "gt", LessOrEqual: "le", GreaterOrEqual: "ge", NotEqual: "ne"}[c]
}
