// Package exec runs plans. Build makes a tree of operators, whose contract is in package operator.
// The operators are in internal, a package for each family: scan, join, group, sorting, window, flow, subquery and write.
//   - Operators pull batches from their inputs. All the state of a run is in them.
//   - A tree of operators can run many times, one run after another, so a cached plan keeps its tree.
//   - Every goroutine belongs to an operator, whose Close stops it and waits for it.
//
// It is not offered as API.
package exec
