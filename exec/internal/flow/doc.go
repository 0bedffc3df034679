// Package flow has the operators that steer rows without computing on them: Append, Merge Append, Gather and Limit,
// and ProjectSet. All the goroutines of a plan start here (producers.go).
package flow
