// Package shippable decides whether a PostgreSQL server would give our answers for a plan or an expression.
//   - What it knows of a function is on that function's row: Shippable, Since and its volatility.
//   - Parts that are Fixed, such as now(), do not count, since they are computed here and sent as parameters.
//   - An answer that holds only of some servers or sessions comes with its Needs.
//
// Whether SQL can say the plan is for package sqlgen.
//
// It is not offered as API.
package shippable
