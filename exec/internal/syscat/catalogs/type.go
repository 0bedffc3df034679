package catalogs

import (
	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/internal/syscat/column"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/deparse"
	"github.com/tributarydb/tributary/sql/types"
)

func init() {
	syscat.Define(pgType, "pg_type", typeRows)
	syscat.Define(3501, "pg_enum", enumRows)
	syscat.Define(3541, "pg_range", rangeRows)
}

// layout is how PostgreSQL would store a type, which clients read and compare.
type layout struct {
	length         int16
	byValue        bool
	align, storage column.Char
}

var unusualLayouts = map[string]layout{
	"name": {64, false, 'c', 'p'}, "uuid": {16, false, 'c', 'p'}, "unknown": {-2, false, 'c', 'p'}, "cstring": {-2, false, 'c', 'p'},
	"tid":     {6, false, 's', 'p'},
	"aclitem": {16, false, 'd', 'p'}, "numeric": {-1, false, 'i', 'm'}, "inet": {-1, false, 'i', 'm'}, "cidr": {-1, false, 'i', 'm'},
	"int2vector": {-1, false, 'i', 'p'}, "oidvector": {-1, false, 'i', 'p'},
	"macaddr": {6, false, 'i', 'p'}, "macaddr8": {8, false, 'i', 'p'},
}

func layoutOf(t types.Type) layout {
	t = t.Base()
	l, unusual := unusualLayouts[t.Name]
	switch {
	case unusual && !t.UserDefined():
	case t.IsRow() || t.Elem != nil && layoutOf(t.Element()).align == 'd':
		l = layout{-1, false, 'd', 'x'}
	case t.Size < 0:
		l = layout{-1, false, 'i', 'x'}
	case t.Size > 8:
		l = layout{t.Size, false, 'd', 'p'}
	default:
		l = layout{t.Size, true, column.Char("-cs-i---d"[t.Size]), 'p'}
	}
	return l
}

type typeRow struct {
	OID                                                                       types.OID
	Typname                                                                   column.Name
	Typnamespace, Typowner                                                    types.OID
	Typlen                                                                    int16
	Typbyval                                                                  bool
	Typtype, Typcategory                                                      column.Char
	Typispreferred, Typisdefined                                              bool
	Typdelim                                                                  column.Char
	Typrelid                                                                  types.OID
	Typsubscript                                                              column.Regproc
	Typelem, Typarray                                                         types.OID
	Typinput, Typoutput, Typreceive, Typsend, Typmodin, Typmodout, Typanalyze column.Regproc
	Typalign, Typstorage                                                      column.Char
	Typnotnull                                                                bool
	Typbasetype                                                               types.OID
	Typtypmod, Typndims                                                       int32
	Typcollation                                                              types.OID
	Typdefaultbin                                                             column.NodeTree
	Typdefault                                                                column.Optional
	Typacl                                                                    []column.ACLItem
}

func typeRowOf(t types.Type, schema, owner types.OID) typeRow {
	l, prefix := layoutOf(t), codecPrefix(t)
	row := typeRow{
		OID: t.ID(), Typname: column.Name(t.Name), Typnamespace: schema, Typowner: owner, Typtype: 'b',
		Typcategory: column.Char(t.Category), Typlen: l.length, Typbyval: l.byValue, Typalign: l.align, Typstorage: l.storage,
		Typispreferred: t.Preferred, Typisdefined: true, Typdelim: ',', Typarray: t.ArrayOID, Typtypmod: types.NoMod,
		Typcollation: collationOf(t), Typinput: procNamed(prefix + "in"), Typoutput: procNamed(prefix + "out"),
		Typreceive: procNamed(prefix + "recv"), Typsend: procNamed(prefix + "send"),
	}
	switch {
	case t.Domain != nil:
		row.Typname, row.Typtype, row.Typnotnull = column.Name(t.Domain.Name), 'd', t.Domain.NotNull
		row.Typinput, row.Typreceive = procNamed("domain_in"), procNamed("domain_recv")
		row.Typbasetype = t.Domain.Base.ID()
		if t.Domain.Base.Domain == nil {
			row.Typtypmod = t.Mod
		}
	case t.Elem != nil:
		row.Typelem, row.Typsubscript = t.Elem.ID(), procNamed("array_subscript_handler")
		if t.Element().Is(types.Record) {
			row.Typtype, row.Typcategory = 'p', 'P'
		}
	case t.Is(types.Name):
		row.Typelem = types.Char.OID
	case t.Is(types.Point):
		row.Typelem = types.Float8.OID
	case t.Category == types.CategoryEnum:
		row.Typtype = 'e'
	case t.Category == types.CategoryRange:
		row.Typtype = 'r'
	case t.Category == types.CategoryComposite:
		row.Typtype = 'c'
	case t.Category == types.CategoryPseudo || t.Is(types.Unknown):
		row.Typtype = 'p'
	}
	return row
}

func typeRows(s *syscat.Snapshot) []typeRow {
	rows := syscat.Convert(types.Builtins(), func(t types.Type) typeRow { return typeRowOf(t, catalog.SystemSchema, SuperuserOID) })
	rows = append(rows, memberTypeRows(s)...)
	for _, owner := range s.Objects() {
		for i, id := range catalog.TypeOIDs(owner) {
			t, _ := s.Type(id)
			row := typeRowOf(t, owner.Head().Scope, s.OwnerOf(owner))
			if kind, _ := catalog.Guard(owner); kind == catalog.OnType && i == 0 {
				row.Typacl = aclOf(s, owner)
			}
			switch domain, ok := owner.(*catalog.Type); {
			case i > 0:
			case !ok:
				row.Typrelid = owner.Head().OID
			case domain.Default != nil:
				text, _ := deparse.Style{Names: catalog.Resolver{Catalog: s.Catalog}, Format: &types.Format{}}.DomainExpression(domain, domain.Default)
				row.Typdefaultbin, row.Typdefault = treeOf(treeDefault, id, 0), column.Optional(text)
			}
			rows = append(rows, row)
		}
	}
	return rows
}

type enumRow struct {
	OID, Enumtypid types.OID
	Enumsortorder  float32
	Enumlabel      column.Name
}

func enumRows(s *syscat.Snapshot) (rows []enumRow) {
	for _, enum := range syscat.Every[*catalog.Type](s) {
		for i, label := range enum.Labels {
			rows = append(rows, enumRow{label.OID, enum.OID, float32(i + 1), column.Name(label.Name)})
		}
	}
	return rows
}

type rangeRow struct {
	Rngtypid, Rngsubtype, Rngmultitypid, Rngcollation, Rngsubopc types.OID
	Rngcanonical, Rngsubdiff                                     column.Regproc
}

func rangeRows(*syscat.Snapshot) []rangeRow {
	return syscat.Convert(types.Ranges, func(t types.Type) rangeRow {
		subtype := t.Codec.(types.RangeOf).Subtype
		return rangeRow{Rngtypid: t.OID, Rngsubtype: subtype.OID, Rngsubopc: classOf(subtype, "", btreeMethod)}
	})
}
