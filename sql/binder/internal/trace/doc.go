// Package trace records what the parts of a view or of a standard body were bound to, so that sql/deparse can print them
// with the names that things have now. Any other statement is bound with a nil Trace.
package trace
