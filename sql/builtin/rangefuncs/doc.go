// Package rangefuncs declares the constructors, functions and operators of the range types.
// It is not offered as API.
package rangefuncs
