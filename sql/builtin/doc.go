// Package builtin is the table of functions, operators, casts and aggregates, and the means of adding to it.
// The binder, the planner, the evaluator and the system catalogs all read it.
//   - The rows are declared by the packages below this one, a family in each. Package all imports them.
//   - A row states the facts that the planner needs, such as whether it can fail. No rule matches a function by name.
//   - The table is filled by init functions, and never changes afterwards.
//
// To add a function, give Register a row in the init function of a file of its family. Scalar, AggregateOf, TableOf
// and CastOf make rows. PerRow, MapValues and TextInto make a kernel out of a function of one row.
//
// It is not offered as API.
package builtin
