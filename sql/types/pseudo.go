package types

import (
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// Unknown is the type of a quoted literal or a parameter until its context gives it one.
var Unknown = define(Def{OID: 705, Name: "unknown", Kind: vector.Bytes, Category: CategoryUnknown, Size: -2, Codec: textCodec{}})

// Void is the result of a function that returns nothing. Its value is empty.
var Void = define(Def{OID: 2278, Name: "void", Kind: vector.Bytes, Category: CategoryPseudo, Size: 4, Codec: voidCodec{}})

// Trigger is the declared result of a function that triggers call.
var Trigger = define(Def{OID: 2279, Name: "trigger", Kind: vector.Bytes, Category: CategoryPseudo, Size: 4, Codec: voidCodec{}})

// EventTrigger is the declared result of a function that event triggers call.
var EventTrigger = define(Def{OID: 3838, Name: "event_trigger", Kind: vector.Bytes, Category: CategoryPseudo, Size: 4, Codec: voidCodec{}})

// CString and Internal are what PostgreSQL's input and output functions take. Clients name them to look those up.
var (
	CString  = define(Def{OID: 2275, Name: "cstring", Kind: vector.Bytes, Category: CategoryPseudo, Size: -2, Codec: textCodec{}})
	Internal = define(Def{OID: 2281, Name: "internal", Kind: vector.Bytes, Category: CategoryPseudo, Size: 8, Codec: opaqueCodec{}})
)

// The polymorphic types appear only in function signatures; the binder replaces them.
var (
	Any                = polymorphic(2276, "any")
	AnyArray           = polymorphic(2277, "anyarray")
	AnyElement         = polymorphic(2283, "anyelement")
	AnyNonArray        = polymorphic(2776, "anynonarray")
	AnyEnum            = polymorphic(3500, "anyenum")
	AnyRange           = polymorphic(3831, "anyrange")
	AnyCompatibleRange = polymorphic(5080, "anycompatiblerange")
	AnyCompatible      = polymorphic(5077, "anycompatible")
	AnyCompatibleArray = polymorphic(5078, "anycompatiblearray")
)

func polymorphic(oid OID, name string) Type {
	return define(Def{OID: oid, Name: name, Kind: vector.Bytes, Category: CategoryPseudo, Size: -1, Codec: polymorphicCodec{}})
}

// Polymorphic reports whether t stands for other types in a signature.
func (t Type) Polymorphic() bool { return t.Codec == polymorphicCodec{} }

type voidCodec struct{}

func (voidCodec) ParseText([]byte, Type, *Format) (vector.Value, error)           { return vector.Value{}, nil }
func (voidCodec) ParseBinary([]byte, Type) (vector.Value, error)                  { return vector.Value{}, nil }
func (voidCodec) AppendText(dst []byte, _ vector.Value, _ Type, _ *Format) []byte { return dst }
func (voidCodec) AppendBinary(dst []byte, _ vector.Value, _ Type) []byte          { return dst }

type polymorphicCodec struct{ opaqueCodec }

// opaqueCodec is for a type that has no values.
type opaqueCodec struct{ voidCodec }

func (c opaqueCodec) ParseText(text []byte, t Type, _ *Format) (vector.Value, error) {
	return c.ParseBinary(text, t)
}

func (opaqueCodec) ParseBinary(_ []byte, t Type) (vector.Value, error) {
	return vector.Null, pgerr.New(pgerr.FeatureNotSupported, "cannot accept a value of type %s", t.Name)
}
