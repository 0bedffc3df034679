package binder

import (
	"github.com/tributarydb/tributary/sql/binder/internal/scalar"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/index"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
)

// bindClass adds what an inverted index needs of its next key. That of an exclusion constraint is inverted whatever its method.
func bindClass(ix *plan.Index, key *catalog.IndexKey, t types.Type, table *catalog.Table) error {
	if key.Excludes != nil {
		call, err := scalar.Load(key.Excludes, table)
		if err != nil {
			return err
		}
		ix.Excludes = append(ix.Excludes, call.Func)
	}
	switch class := index.Find(ix.AccessMethod, key.Class, t); {
	case class != nil:
		ix.Supports = append(ix.Supports, &class.Support)
	case ix.AccessMethod != "":
		return pgerr.Internal(`index "%s" has no operator class for type %s`, ix.Name, t.Plain())
	case key.Excludes != nil:
		ix.Supports = append(ix.Supports, &index.ByOrder)
	}
	return nil
}
