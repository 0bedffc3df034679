// Package citext is the extension citext: text that is compared as if it were in lower case.
// It is not offered as API.
package citext

import (
	"bytes"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/builtin/aggfuncs"
	"github.com/tributarydb/tributary/sql/extension"
	"github.com/tributarydb/tributary/sql/index"
	"github.com/tributarydb/tributary/sql/locale"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Type is held as it was written. Every character has Unicode's case, whatever the database's locale.
var Type = types.DefineInExtension(types.Def{
	OID: 9021, ArrayOID: 9022, Name: "citext", Extension: "citext", Kind: vector.Bytes, Category: types.CategoryString, Size: -1,
	Codec: codec{types.Text.Codec},
})

type codec struct{ types.Codec }

func lower(text []byte) []byte { return locale.Unicode.AppendLower(nil, text) }

func (codec) Normalize(text []byte) []byte { return lower(text) }

func (codec) Compare(a, b vector.Value) int {
	x, y := a.Bytes, b.Bytes
	for len(x) > 0 && len(y) > 0 {
		p, m := utf8.DecodeRune(x)
		q, n := utf8.DecodeRune(y)
		if p != q {
			if p, q = unicode.ToLower(p), unicode.ToLower(q); p != q {
				return builtin.OneIf(p > q) - builtin.OneIf(p < q)
			}
		}
		x, y = x[m:], y[n:]
	}
	return bytes.Compare(x, y)
}

// AppendKey need not escape anything, since text has no zero byte.
func (codec) AppendKey(dst []byte, v vector.Value) []byte {
	return append(locale.Unicode.AppendLower(dst, v.Bytes), 0)
}

func init() {
	extension.Register(extension.Extension{
		OID: 9020, Name: "citext", Version: "1.6", Comment: "text that is compared without regard to case",
		Functions: slices.Concat(comparisons(), aggfuncs.Extremes(Type), casts(), matches()),
		Absent:    []string{"citext_cmp", "citext_pattern_cmp", "citext_hash", "citext_hash_extended"},
		OperatorClasses: []index.Class{
			{Name: "citext_ops", Method: "btree", Type: Type, Default: true},
			{Name: "citext_ops", Method: "hash", Type: Type, Default: true},
			{Name: "citext_pattern_ops", Method: "btree", Type: Type},
		},
	})
}

func comparisons() []builtin.Function {
	all := builtin.Comparisons("citext_", Type, Type)
	for _, c := range []builtin.Comparison{builtin.Less, builtin.LessOrEqual, builtin.Greater, builtin.GreaterOrEqual} {
		holds := builtin.TestPairs(func(a, b vector.Value) bool { return c.Accepts(codec{}.Compare(a, b)) })
		all = append(all, builtin.Scalar("citext_pattern_"+c.Suffix(), types.Bool, holds, Type, Type).WithOp("~"+c.String()+"~").NeverFails().WithCost(10))
	}
	return all
}

// casts copies its values, where a cast with no kernel would let the planner take one order for the other.
func casts() []builtin.Function {
	copied := builtin.Stateless(builtin.CopyArgument)
	all := []builtin.Function{
		builtin.CastOf("", Type, types.Text, builtin.Implicit, copied),
		builtin.CastOf("", Type, types.Varchar, builtin.Implicit, copied),
		builtin.CastOf("", Type, types.Bpchar, builtin.Assignment, copied),
		builtin.CastOf("", types.Text, Type, builtin.Assignment, copied),
		builtin.CastOf("", types.Varchar, Type, builtin.Assignment, copied),
	}
	for _, from := range (builtin.Types{types.Bpchar, types.Bool, types.Inet}) {
		asText := func(site *builtin.Site) builtin.Kernel { return builtin.FindCast(from, types.Text).Impl(site) }
		all = append(all, builtin.CastOf("", from, Type, builtin.Assignment, asText))
	}
	for i := range all {
		all[i].Infallible = true
	}
	return all
}
