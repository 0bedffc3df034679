// Package numberfuncs declares the arithmetic, mathematics, casts, formatting and series of integers, floats and numerics.
// It is not offered as API.
package numberfuncs
