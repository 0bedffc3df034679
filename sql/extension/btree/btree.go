// Package btree is the extensions btree_gin and btree_gist, with which those indexes take columns of ordered types.
// It is not offered as API.
package btree

import (
	"strings"

	"github.com/tributarydb/tributary/sql/extension"
	"github.com/tributarydb/tributary/sql/index"
	"github.com/tributarydb/tributary/sql/types"
)

func init() {
	const shared = "int2 int4 int8 float4 float8 numeric oid bool date time timetz timestamp timestamptz interval " +
		"text bpchar bytea bit inet cidr macaddr macaddr8 uuid "
	extension.Register(extension.Extension{
		OID: 9000, Name: "btree_gin", Version: "1.3", Comment: "ordinary types in gin indexes",
		OperatorClasses: classes("gin", "", shared+"money varbit varchar char name enum"),
	})
	extension.Register(extension.Extension{
		OID: 9010, Name: "btree_gist", Version: "1.7", Comment: "ordinary types in gist indexes",
		Functions: distances(), OperatorClasses: classes("gist", "gist_", shared+"cash vbit enum"),
	})
}

// classes names each class by a stem, which is mostly its type's name.
func classes(method, prefix, stems string) (all []index.Class) {
	for stem := range strings.FieldsSeq(stems) {
		t, found := types.ByName(stem)
		if !found {
			t = map[string]types.Type{"cash": types.Money, "vbit": types.Varbit, "enum": types.AnyEnum}[stem]
		}
		all = append(all, index.Class{Name: prefix + stem + "_ops", Method: method, Type: t, Default: true, Support: index.ByOrder})
	}
	return all
}
