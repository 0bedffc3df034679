// Package networkfuncs declares the functions, operators and casts of inet, cidr and the MAC addresses.
// It is not offered as API.
package networkfuncs
