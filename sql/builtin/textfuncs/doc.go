// Package textfuncs declares the functions and casts of strings and bytea, with LIKE and regular expressions.
// It is not offered as API.
package textfuncs
