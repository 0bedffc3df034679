// Package scope has the columns that an expression can see, as a chain of scopes from the innermost query outward.
// Every column has one ID for the whole statement. One that is found beyond the start of a subquery is captured,
// and arrives there as an outer value.
package scope
