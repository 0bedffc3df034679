// Package coerce adds casts and the checks of domains, and applies the built-in function or operator that fits some arguments.
// It works on bound expressions, and never on a parse tree. The rules of choice are in sql/typing.
package coerce
