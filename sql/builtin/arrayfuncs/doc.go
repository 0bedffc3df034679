// Package arrayfuncs declares the functions and operators of arrays, array_agg, and assignment to subscripts.
// It is not offered as API.
package arrayfuncs
