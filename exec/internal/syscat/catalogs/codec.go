package catalogs

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/extension"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// codecPrefix starts the names of the functions that PostgreSQL reads and writes a type with.
func codecPrefix(t types.Type) string {
	switch t = t.Base(); {
	case t.Elem != nil && !t.IsVector():
		return "array_"
	case t.Category == types.CategoryEnum:
		return "enum_"
	case t.IsRow():
		return "record_"
	case t.Category == types.CategoryRange:
		return "range_"
	case t.Is(types.Money):
		return "cash_"
	case t.Category == types.CategoryPseudo || t.Category == types.CategoryDateTime || t.Category == types.CategoryTimespan ||
		t.Category == types.CategoryNetwork || t.Kind == vector.Decimal || t.Category == types.CategoryBits ||
		strings.Contains(t.Name, "_") || slices.Contains([]string{"uuid", "xml", "json", "jsonb", "point", "macaddr", "macaddr8", "hstore", "ltree", "lquery", "ltxtquery"}, t.Name):
		return t.Name + "_"
	}
	return t.Name
}

// codecFunctions has those functions, with PostgreSQL's signatures, by which clients look them up. They cannot be called.
var codecFunctions = sync.OnceValue(func() (all []*builtin.Function) {
	served := map[string]types.Type{
		"array_": types.AnyArray, "enum_": types.AnyEnum, "range_": types.AnyRange, "record_": types.Record, "domain_": types.Any,
	}
	add := func(prefix string, t types.Type) {
		var more builtin.Types
		if _, takesModifier := t.Codec.(types.Modifiable); t.Is(types.AnyEnum) && prefix == "enum_" {
			more = builtin.Types{types.OIDType}
		} else if takesModifier || served[prefix].Def != nil {
			more = builtin.Types{types.OIDType, types.Int4}
		}
		for _, f := range []*builtin.Function{
			{Name: prefix + "in", Args: append(builtin.Types{types.CString}, more...), Result: t},
			{Name: prefix + "out", Args: builtin.Types{t}, Result: types.CString},
			{Name: prefix + "recv", Args: append(builtin.Types{types.Internal}, more...), Result: t},
			{Name: prefix + "send", Args: builtin.Types{t}, Result: types.Bytea},
		} {
			if f.Extension = t.Extension; f.Extension != "" || len(builtin.Named(f.Name)) == 0 {
				all = append(all, f)
			}
		}
	}
	for _, prefix := range slices.Sorted(maps.Keys(served)) {
		add(prefix, served[prefix])
	}
	every := slices.Clone(types.Builtins())
	for _, e := range extension.All() {
		every = append(every, types.OfExtension(e.Name)...)
	}
	for _, t := range every {
		if prefix := codecPrefix(t); served[prefix].Def == nil {
			add(prefix, t)
		}
	}
	return all
})

func isCodec(f *builtin.Function) bool { return f.Impl == nil && slices.Contains(codecFunctions(), f) }
