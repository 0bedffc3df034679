package types

import (
	"github.com/tributarydb/tributary/sql/datetime"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// Format holds the settings that text forms depend on.
type Format struct {
	Time             datetime.Format
	ExtraFloatDigits int
	ByteaOutput      ByteaOutput
	// Relations lets a regclass be a name. Without it, it is a number.
	Relations RelationNames
}

// Codec converts a type's values, never NULL, to and from the forms on the wire.
// A parsed value may share memory with its input. Text input is already known to be
// UTF-8 without NUL; binary input is not. Parsing applies t.Mod as an assignment does.
type Codec interface {
	ParseText(text []byte, t Type, f *Format) (vector.Value, error)
	AppendText(dst []byte, v vector.Value, t Type, f *Format) []byte
	ParseBinary(data []byte, t Type) (vector.Value, error)
	AppendBinary(dst []byte, v vector.Value, t Type) []byte
}

// Ordered is the Codec of a type that can be sorted, grouped and indexed.
type Ordered interface {
	// Compare returns -1, 0 or +1.
	Compare(a, b vector.Value) int
	// AppendKey appends bytes that compare as the values do: equal values have equal keys,
	// and no key is a prefix of another. Keys are stored in indexes, so they never change.
	AppendKey(dst []byte, v vector.Value) []byte
}

// Modifiable is the Codec of a type that takes a modifier.
type Modifiable interface {
	// Modifier encodes the arguments of a declaration such as numeric(10, 2).
	Modifier(args []int64) (int32, error)
	// Spell is the type's name with that modifier.
	Spell(mod int32) string
	// Fit rounds, pads or refuses v. An explicit cast also cuts what is too long.
	Fit(v vector.Value, mod int32, explicit bool) (vector.Value, error)
}

// Order returns the order of t's values, or nil if they have none.
func (t Type) Order() Ordered {
	if t.Elem != nil && t.Element().Order() == nil {
		return nil
	}
	for _, field := range t.Fields {
		if field.Type.Order() == nil {
			return nil
		}
	}
	if t.Collation.Linguistic() {
		return t.linguisticOrder()
	}
	order, _ := t.Codec.(Ordered)
	return order
}

// ParseText reads a value's text form.
func (t Type) ParseText(text []byte, f *Format) (vector.Value, error) {
	return t.Codec.ParseText(text, t, f)
}

// AppendText appends a value's text form.
func (t Type) AppendText(dst []byte, v vector.Value, f *Format) []byte {
	return t.Codec.AppendText(dst, v, t, f)
}

// ParseBinary reads a value's binary form.
func (t Type) ParseBinary(data []byte) (vector.Value, error) { return t.Codec.ParseBinary(data, t) }

// AppendBinary appends a value's binary form.
func (t Type) AppendBinary(dst []byte, v vector.Value) []byte { return t.Codec.AppendBinary(dst, v, t) }

func errInvalidText(t Type, text []byte) *pgerr.Error {
	return pgerr.New(pgerr.InvalidTextRepresentation, `invalid input syntax for type %s: "%s"`, t.SQLName, text)
}

// checkSize refuses the binary form of a fixed-size type if it has another length.
func checkSize(data []byte, t Type) error { return checkLength(data, int(t.Size)) }

func checkLength(data []byte, size int) error {
	switch {
	case len(data) < size:
		return pgerr.New(pgerr.ProtocolViolation, "insufficient data left in message")
	case len(data) > size:
		return pgerr.New(pgerr.InvalidBinaryRepresentation, "incorrect binary data format")
	}
	return nil
}
