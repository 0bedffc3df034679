// Package searchfuncs declares the functions and operators of full-text search.
// It is not offered as API.
package searchfuncs
