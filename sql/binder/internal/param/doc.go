// Package param describes the values that a statement is given from outside: $n, the literals that the statement cache lifts out,
// and the variables of a routine. A parameter of unknown type takes the type of its first use.
package param
