// Package operator has the contract between operators, and what all of them work with: a Builder that makes them,
// the Run that they serve, memory accounts, spill files, and the state that parallel workers share.
// It has only the operators that every other may wrap around itself: a filter and a projection.
// It is not offered as API.
package operator
