package syscat

import (
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// The functions that information_schema describes a type and its modifier with. Each gives -1 for NULL.
func init() {
	for called, measure := range map[string]func(types.Type) int32{
		"_pg_char_max_length": characterLength, "_pg_char_octet_length": octetLength, "_pg_numeric_precision": numericPrecision,
		"_pg_numeric_precision_radix": numericRadix, "_pg_numeric_scale": numericScale, "_pg_datetime_precision": timePrecision,
	} {
		function(called+"(oid, int4) int4", func(c call) (vector.Value, error) {
			n := int32(-1)
			if t, found := types.ByOID(c.oid(0)); found {
				n = measure(t.WithMod(int32(c.args[1].Word)))
			}
			return vector.Value{Word: int64(n), Null: n < 0}, nil
		})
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
