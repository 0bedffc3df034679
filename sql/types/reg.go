package types

import (
	"bytes"
	"slices"

	"github.com/tributarydb/tributary/sql/vector"
)

// The types, other than Regclass, whose values are OIDs that are written as the names of their objects.
var (
	Regproc      = defineReg(24, 1008, "regproc")
	Regprocedure = defineReg(2202, 2207, "regprocedure")
	Regoper      = defineReg(2203, 2208, "regoper")
	Regoperator  = defineReg(2204, 2209, "regoperator")
	Regtype      = defineReg(2206, 2211, "regtype")
	Regnamespace = defineReg(4089, 4090, "regnamespace")
	Regrole      = defineReg(4096, 4097, "regrole")
	Regcollation = defineReg(4191, 4192, "regcollation")
)

func defineReg(oid, arrayOID OID, name string) Type {
	return define(Def{OID: oid, ArrayOID: arrayOID, Name: name, Category: CategoryNumeric, Size: 4, Codec: regCodec{}})
}

// IsReg reports whether t is regclass or one of its kin.
func (t Type) IsReg() bool { return t.Codec == regCodec{} }

// RegTypes lists regclass and its kin.
func RegTypes() []Type { return slices.DeleteFunc(Builtins(), func(t Type) bool { return !t.IsReg() }) }

// RelationNames translates between the names and the OIDs of relations, and of other objects.
type RelationNames interface {
	// RelationOID resolves a possibly qualified and quoted name.
	RelationOID(name string) (OID, error)
	// RelationName is the reverse of RelationOID.
	RelationName(oid OID) (string, bool)
	// ObjectOID and ObjectName do the same for the objects of any reg type.
	ObjectOID(reg Type, name string) (OID, error)
	ObjectName(reg Type, oid OID) (string, bool)
}

type regCodec struct{ oidCodec }

func (c regCodec) ParseText(text []byte, t Type, f *Format) (vector.Value, error) {
	var oid OID
	var err error
	switch {
	case string(text) == noObject(t):
	case f == nil || f.Relations == nil || len(text) > 0 && len(bytes.Trim(text, "0123456789")) == 0:
		return c.oidCodec.ParseText(text, OIDType, f)
	case t.Is(Regclass):
		oid, err = f.Relations.RelationOID(string(text))
	default:
		oid, err = f.Relations.ObjectOID(t, string(text))
	}
	return vector.IntValue(int64(oid)), err
}

func (c regCodec) AppendText(dst []byte, v vector.Value, t Type, f *Format) []byte {
	if v.Word == 0 {
		return append(dst, noObject(t)...)
	}
	if f != nil && f.Relations != nil {
		if name, ok := f.Relations.ObjectName(t, OID(v.Word)); ok {
			return append(dst, name...)
		}
	}
	return c.oidCodec.AppendText(dst, v, t, f)
}

// noObject is how OID 0 is written. A hyphen is an operator's name.
func noObject(t Type) string {
	if t.Is(Regoper) || t.Is(Regoperator) {
		return "0"
	}
	return "-"
}
