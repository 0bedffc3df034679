package postgres

import (
	"github.com/tributarydb/tributary/fdw/postgres/shippable"
	"github.com/tributarydb/tributary/fdw/postgres/sqlgen"
	"github.com/tributarydb/tributary/sql/types"
)

// shardTypes returns what a probe would say of some columns of shards, which are known without one.
func shardTypes(columns []sqlgen.Column) []remoteType {
	remote := make([]remoteType, len(columns))
	for i, column := range columns {
		switch t := column.Local.Base(); {
		case shippable.Type(t):
			remote[i] = remoteType{oid: t.OID, mod: t.Mod}
		case t.Category == types.CategoryEnum:
			remote[i] = remoteType{mod: types.NoMod, enum: true}
		case sqlgen.StoredAsText(t):
			remote[i] = remoteType{oid: types.Text.OID, mod: types.NoMod}
		}
	}
	return remote
}
