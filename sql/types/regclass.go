package types

import "github.com/tributarydb/tributary/sql/vector"

// RelationNames translates between the names and the OIDs of relations.
type RelationNames interface {
	// RelationOID resolves a possibly qualified and quoted name.
	RelationOID(name string) (OID, error)
	// RelationName is the reverse of RelationOID.
	RelationName(oid OID) (string, bool)
}

type regclassCodec struct{ oidCodec }

func (c regclassCodec) ParseText(text []byte, t Type, f *Format) (vector.Value, error) {
	v, err := c.oidCodec.ParseText(text, t, f)
	if err == nil || f == nil || f.Relations == nil {
		return v, err
	}
	oid, err := f.Relations.RelationOID(string(text))
	return vector.IntValue(int64(oid)), err
}

func (c regclassCodec) AppendText(dst []byte, v vector.Value, t Type, f *Format) []byte {
	if f != nil && f.Relations != nil {
		if name, ok := f.Relations.RelationName(OID(v.Word)); ok {
			return append(dst, name...)
		}
	}
	return c.oidCodec.AppendText(dst, v, t, f)
}
