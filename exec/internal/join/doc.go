// Package join has an operator for each plan.JoinMethod. They differ in how they find candidate pairs,
// and share the testing of those and the rows that each kind of join yields (join.go, matcher.go).
package join
