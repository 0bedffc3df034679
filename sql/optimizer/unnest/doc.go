// Package unnest turns correlated subqueries, which run once for each outer row, into joins that run once.
// It follows Neumann and Kemper, "Unnesting Arbitrary Queries" (2015):
//
//  1. The domain is the distinct outer values that the subquery is asked about (domain.go).
//  2. The subquery is rewritten to compute its rows for the whole domain at once, each beside its outer values.
//     So a grouping gains keys, and a LIMIT becomes a row number in each partition (dependent.go).
//  3. Those rows are reduced to one for each outer value, and left-joined to the outer rows (subquery.go).
//     A column of that join takes the subquery's place in its expression (expression.go).
//
// The domain has only the rows that reach the subquery, past any CASE or OR, so nothing fails that would not have.
// A subquery that cannot fail, and that only equalities tie to the outer row, needs no domain: it is computed for all its keys.
//
// It is not offered as API.
package unnest
