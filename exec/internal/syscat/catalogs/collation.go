package catalogs

import (
	"slices"

	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/internal/syscat/column"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

const pgCollation = 3456

func init() {
	syscat.Define(pgCollation, "pg_collation", func(s *syscat.Snapshot) []collationRow {
		return syscat.RowsOf(s, slices.Concat(catalog.BuiltInCollations(), syscat.Every[*catalog.Collation](s)), collationRowOf)
	})
	syscat.DefineFunction("pg_collation_is_visible(oid) bool", func(c syscat.Call) (vector.Value, error) {
		if found := c.Names().Collation(c.OID(0)); found != nil {
			return vector.BoolValue(c.Names().LookupCollation(catalog.QualifiedName{Name: found.Name}) == found), nil
		}
		return vector.Null, nil
	})
	syscat.DefineFunction("pg_collation_for(any) text lax", func(c syscat.Call) (vector.Value, error) {
		t := c.Site.Args[0]
		if !t.Collatable() && !t.Is(types.Unknown) {
			return vector.Null, pgerr.New(pgerr.DatatypeMismatch, "collations are not supported by type %s", t.Plain())
		} else if found := c.Names().Collation(collationOf(t)); found != nil {
			return vector.StringValue(c.Names().CollationName(found)), nil
		}
		return vector.Null, nil
	})
}

type collationRow struct {
	OID                                                              types.OID
	Collname                                                         column.Name
	Collnamespace, Collowner                                         types.OID
	Collprovider                                                     column.Char
	Collisdeterministic                                              bool
	Collencoding                                                     int32
	Collcollate, Collctype, Colliculocale, Collicurules, Collversion column.Optional
}

func collationRowOf(s *syscat.Snapshot, c *catalog.Collation) collationRow {
	row := collationRow{
		OID: c.OID, Collname: column.Name(c.Name), Collnamespace: c.Scope, Collowner: s.OwnerOf(c), Collprovider: providerOf(c.LocaleSpec),
		Collisdeterministic: !c.Locale.Nondeterministic, Collencoding: -1,
		Collcollate: column.Optional(c.Collate), Collctype: column.Optional(c.Ctype), Colliculocale: column.Optional(c.ICU),
	}
	if c.OID == types.DefaultCollationOID {
		row.Collprovider = 'd'
	} else if c.ICU == "" && c.Name != "C" && c.Name != "POSIX" {
		row.Collencoding = utf8Encoding
	}
	return row
}

func providerOf(spec catalog.LocaleSpec) column.Char {
	if spec.ICU != "" {
		return 'i'
	}
	return 'c'
}

func collationOf(t types.Type) types.OID {
	switch {
	case t.Collation != nil:
		return t.Collation.OID
	case t.Elem != nil:
		return collationOf(t.Element())
	case t.Is(types.Name):
		return types.CCollationOID
	case t.Category == types.CategoryString || t.Is(types.NodeTree):
		return types.DefaultCollationOID
	}
	return 0
}

// readCollation reads a value of regcollation.
func readCollation(names catalog.Resolver, text string) (types.OID, error) {
	parts, _ := quote.SplitName(text)
	called, err := syntax.DottedName(parts)
	if err != nil {
		return 0, err
	} else if found := names.LookupCollation(called); found != nil {
		return found.OID, nil
	}
	return 0, pgerr.New(pgerr.UndefinedObject, `collation "%s" for encoding "UTF8" does not exist`, called)
}

func (d *dependencies) onCollation(from address, t types.Type) {
	if t.Collation != nil {
		d.add(from, address{class: pgCollation, id: t.Collation.OID}, dependsNormally)
	}
}
