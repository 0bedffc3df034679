// Package props derives what is known of a plan's rows without running it. Rules ask here, and derive none of it for themselves.
//
//	Outer         the values that it takes from an enclosing query
//	Repeatable    what its effects allow; expr.Effects derives those
//	Unique        its keys
//	NotNull       the columns that are never NULL
//	Ordering      the order of its rows
//	Placements    the partitions, and Server the server, that hold its rows
//
// The number of rows is only a guess, and so is apart, in package estimate.
// Each answer is safe rather than complete: "not unique" means "not known to be".
// Nothing is cached, since rules change plans in place. It is not offered as API.
package props
