// Package keyed has the in-memory structures with which operators find, filter and order rows by key.
//   - They work on whole vectors, and know nothing of operators, spilling or transactions.
//   - Keys that SQL calls equal are one key, though they differ in bytes, as 1.0 and 1.00 do.
//   - Once filled, a Table, Filter or JoinIndex may be read by many goroutines, each with its own probe.
package keyed
