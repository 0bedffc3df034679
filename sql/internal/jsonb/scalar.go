package jsonb

import (
	"encoding/binary"

	"github.com/tributarydb/tributary/sql/vector"
)

// NewNull returns null.
func NewNull() Value { return Value{byte(Null)} }

// NewBool returns true or false.
func NewBool(b bool) Value { return Value{byte(Bool), byte(vector.BoolWord(b))} }

// NewString returns a string.
func NewString(text string) Value { return append(Value{byte(String)}, text...) }

// NewNumber returns a finite decimal as a number.
func NewNumber(v vector.Value) Value {
	return append(binary.AppendVarint([]byte{byte(Number)}, v.Word), v.Bytes...)
}
