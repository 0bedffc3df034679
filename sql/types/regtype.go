package types

import (
	"strings"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// Regtype is the OID of a type, written as its name.
var Regtype = define(Def{OID: 2206, ArrayOID: 2211, Name: "regtype", Category: CategoryNumeric, Size: 4, Codec: regtypeCodec{}})

type regtypeCodec struct{ oidCodec }

func (c regtypeCodec) ParseText(text []byte, t Type, f *Format) (vector.Value, error) {
	if v, err := c.oidCodec.ParseText(text, t, f); err == nil {
		return v, nil
	}
	name := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(string(text))), "pg_catalog.")
	for _, candidate := range Builtins() {
		if name == candidate.SQLName || name == candidate.Name && !candidate.Is(Char) {
			return vector.IntValue(int64(candidate.OID)), nil
		}
	}
	return vector.Null, pgerr.Unsupported(`reading "%s" as a regtype`, text).WithHint("Use the type's name as pg_typeof spells it.")
}

func (c regtypeCodec) AppendText(dst []byte, v vector.Value, t Type, f *Format) []byte {
	if named, ok := ByOID(OID(v.Word)); ok {
		return append(dst, named.SQLName...)
	}
	return c.oidCodec.AppendText(dst, v, t, f)
}
