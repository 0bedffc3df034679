// Package sqlgen writes a plan over one server's tables as a statement for that server. It knows nothing of connections,
// and does not ask whether the server would give our answers: that is for package shippable.
//
// Build folds the plan, from its scans up, into query blocks. A node joins the block below it if SQL applies its clause
// after those that the block has. Otherwise that block becomes a subquery in FROM, so simple plans stay flat. Print then spells the blocks.
//   - An expression is always spelled the same way, so the server finds the keys of groups within larger expressions.
//   - Every string that varies has the collation "C". A function that needs Unicode's cases gets its arguments in "C.utf8".
//   - What is Fixed, and not a constant, is computed here and sent as a parameter.
//   - Rows keep the order that the plan gives them, through any subquery.
//   - A volatile expression is written once, and a subquery that locks rows is a WITH query, which runs once.
//
// It is not offered as API.
package sqlgen
