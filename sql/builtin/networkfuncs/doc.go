// Package networkfuncs declares the functions, operators and casts of inet and cidr.
// It is not offered as API.
package networkfuncs
