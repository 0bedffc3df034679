package builtin

import (
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

// ErrTooLong refuses a value of more than vector.MaxBytes.
var ErrTooLong = pgerr.New(pgerr.ProgramLimitExceeded, "requested length too large")

// ErrIntRange refuses an integer that does not fit type t.
func ErrIntRange(t types.Type) error {
	return pgerr.New(pgerr.NumericValueOutOfRange, "%s out of range", t.SQLName)
}

// ErrStepIsZero refuses a series that would never end.
var ErrStepIsZero = pgerr.New(pgerr.InvalidParameterValue, "step size cannot equal zero")

// ErrSubscript refuses an array for its shape, or a subscript for its value.
func ErrSubscript(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.ArraySubscriptError, format, args...)
}

// ErrSubscriptCount refuses an array that has the wrong number of dimensions.
var ErrSubscriptCount = ErrSubscript("wrong number of array subscripts")
