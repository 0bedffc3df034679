// Package routine resolves calls of users' functions, procedures and aggregates, whose arguments are already bound.
// It matches named, variadic and default arguments to parameters, and weighs each routine against the built-in ones.
package routine
