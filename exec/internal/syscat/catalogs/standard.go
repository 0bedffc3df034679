package catalogs

import (
	"slices"
	"strings"

	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// The functions that information_schema describes a type and its modifier with. Each gives -1 for NULL.
func init() {
	for called, measure := range map[string]func(types.Type) int32{
		"_pg_char_max_length": characterLength, "_pg_char_octet_length": octetLength, "_pg_numeric_precision": numericPrecision,
		"_pg_numeric_precision_radix": numericRadix, "_pg_numeric_scale": numericScale, "_pg_datetime_precision": timePrecision,
	} {
		syscat.DefineFunction(called+"(oid, int4) int4", func(c syscat.Call) (vector.Value, error) {
			n := int32(-1)
			if t, found := types.ByOID(c.OID(0)); found {
				n = measure(t.WithMod(int32(c.Args[1].Word)))
			}
			return vector.Value{Word: int64(n), Null: n < 0}, nil
		})
	}
	syscat.DefineTextFunction("_pg_interval_type(oid, int4) text", func(c syscat.Call) (string, error) {
		if c.OID(0) != types.Interval.OID {
			return "", nil
		}
		_, fields, _ := strings.Cut(types.Interval.WithMod(int32(c.Args[1].Word)).String(), " ")
		return strings.ToUpper(fields), nil
	})
	syscat.DefineFunction("_pg_index_position(oid, int2) int4", func(c syscat.Call) (vector.Value, error) {
		position := -1
		if index := syscat.Object[*catalog.Index](c); index != nil {
			columns := append(syscat.Convert(index.Keys, func(k catalog.IndexKey) int16 { return plainColumn(k.Expression) }), numbers(index.Include)...)
			position = slices.Index(columns, int16(c.Args[1].Word))
		}
		return vector.Value{Word: int64(position + 1), Null: position < 0}, nil
	})
	syscat.DefineFunction("_pg_truetypid(record, record) oid", throughDomain("atttypid", "typbasetype"))
	syscat.DefineFunction("_pg_truetypmod(record, record) int4", throughDomain("atttypmod", "typtypmod"))
}

// throughDomain takes a row of pg_attribute and its type's row of pg_type, and returns a field of the second if that is a domain.
func throughDomain(ofColumn, ofDomain string) func(syscat.Call) (vector.Value, error) {
	return func(c syscat.Call) (vector.Value, error) {
		kind, err := c.Field(1, "typtype", types.Char)
		if err != nil {
			return kind, err
		} else if kind.Word == 'd' {
			return c.Field(1, ofDomain, c.Site.Result)
		}
		return c.Field(0, ofColumn, c.Site.Result)
	}
}

// modifierOffset is added to the modifiers of strings and numerics.
const modifierOffset = 4

func characterLength(t types.Type) int32 {
	if t.Is(types.Varchar) || t.Is(types.Bpchar) {
		return t.Mod - modifierOffset
	} else if t.Category == types.CategoryBits {
		return t.Mod
	}
	return -1
}

func octetLength(t types.Type) int32 {
	const longestCharacter = 4
	if t.Category != types.CategoryString || t.Extension != "" {
		return -1
	} else if !t.Is(types.Name) && t.Mod == types.NoMod {
		return 1 << 30
	}
	return longestCharacter * characterLength(t)
}

var binaryDigits = map[string]int32{"int2": 16, "int4": 32, "int8": 64, "float4": 24, "float8": 53}

func numericPrecision(t types.Type) int32 {
	if digits, isBinary := binaryDigits[t.Name]; isBinary {
		return digits
	} else if t.Is(types.Numeric) {
		return (t.Mod - modifierOffset) >> 16
	}
	return -1
}

func numericRadix(t types.Type) int32 {
	if binaryDigits[t.Name] > 0 {
		return 2
	} else if t.Is(types.Numeric) {
		return 10
	}
	return -1
}

func numericScale(t types.Type) int32 {
	if binaryDigits[t.Name] > 0 && t.Kind == vector.Int {
		return 0
	} else if t.Is(types.Numeric) && t.Mod != types.NoMod {
		return (t.Mod - modifierOffset) & 0xffff
	}
	return -1
}

func timePrecision(t types.Type) int32 {
	const finest = 6
	if t.Is(types.Date) {
		return 0
	} else if t.Category == types.CategoryDateTime || t.Category == types.CategoryTimespan {
		return min(t.Mod&0xffff, finest)
	}
	return -1
}
