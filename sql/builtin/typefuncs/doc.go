// Package typefuncs declares the functions of enums, domains and rows, and those that take a value of any type.
// It is not offered as API.
package typefuncs
