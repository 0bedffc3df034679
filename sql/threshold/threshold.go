// Package threshold declares the sizes at which the server changes how it works, such as when
// it spills, splits a batch or asks for memory first. No threshold may change an answer.
//
// Small test data never reaches the code behind a large threshold. So each one also has a
// tiny value, and the golden files run once more with all of them tiny.
//
// It is not offered as API.
package threshold

import (
	"os"
	"testing"
)

// Variable is the environment variable that makes every threshold tiny. Only a test binary heeds it.
const Variable = "TRIBUTARY_TINY_THRESHOLDS"

// Tiny reports whether thresholds have their tiny values. It is fixed for the life of the process.
var Tiny = testing.Testing() && os.Getenv(Variable) != ""

// Of returns one of a threshold's two values. Assign it to a package-level variable.
func Of[T ~int | ~int32 | ~int64 | ~uint64 | ~float64](usual, tiny T) T {
	if Tiny {
		return tiny
	}
	return usual
}
