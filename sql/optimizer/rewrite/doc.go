// Package rewrite has the rules that turn a plan into one that is better whatever its joins' order and methods.
// Each file has one rule, and says why it is safe. Two things must hold of all:
//   - A volatile expression is computed just as often as before.
//   - An expression that can fail is computed for no row that PostgreSQL would have spared it.
//
// It is not offered as API.
package rewrite
