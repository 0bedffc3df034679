// Package aggfuncs declares the general-purpose, statistical and ordered-set aggregates.
// Those that build an array or a JSON document are in the family of their result.
// It is not offered as API.
package aggfuncs
