// Package windowfuncs declares the window functions, and the arithmetic of the bounds of RANGE frames.
// It is not offered as API.
package windowfuncs
