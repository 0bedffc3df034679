package syscat

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/index"
	"github.com/tributarydb/tributary/sql/types"
)

func init() {
	define(2610, "pg_index", indexRows)
	define(pgConstraint, "pg_constraint", constraintRows)
	define(2601, "pg_am", func(*snapshot) []methodRow {
		return methods
	})
	define(2616, "pg_opclass", func(s *snapshot) []operatorClassRow { return append(s.operatorClasses(), s.usersClasses()...) })
	define(2753, "pg_opfamily", func(s *snapshot) []familyRow {
		return convert(s.operatorClasses(), func(c operatorClassRow) familyRow {
			return familyRow{c.OID, c.Opcmethod, c.Opcname, c.Opcnamespace, c.Opcowner}
		})
	})
}

// The access methods.
const (
	heapMethod  = 2
	btreeMethod = 403
	hashMethod  = 405
)

type methodRow struct {
	OID       oid
	Amname    name
	Amhandler regproc
	Amtype    char
}

var methods = append([]methodRow{{heapMethod, "heap", 0, 't'}}, convert(index.Methods, func(m index.Method) methodRow {
	return methodRow{m.OID, name(m.Name), 0, 'i'}
})...)

func methodOf(index *catalog.Index) oid {
	return methods[slices.IndexFunc(methods, func(m methodRow) bool { return string(m.Amname) == index.Method() })].OID
}

type operatorClassRow struct {
	OID, Opcmethod                               oid
	Opcname                                      name
	Opcnamespace, Opcowner, Opcfamily, Opcintype oid
	Opcdefault                                   bool
	Opckeytype                                   oid
}

type familyRow struct {
	OID, Opfmethod         oid
	Opfname                name
	Opfnamespace, Opfowner oid
}

// defaultClass names the operator class that orders a type.
func defaultClass(t types.Type) string {
	switch {
	case t.Elem != nil || t.Is(types.AnyArray):
		return "array_ops"
	case t.Category == types.CategoryEnum || t.Name == "anyenum":
		return "enum_ops"
	case t.IsRow():
		return "record_ops"
	case t.Category == types.CategoryRange:
		return "range_ops"
	case t.IsReg():
		return "oid_ops"
	case t.Is(types.Varchar):
		return "text_ops"
	}
	return t.Base().Name + "_ops"
}

// operatorClasses has a class, in a family of its own, for each order that an index can name.
var operatorClasses = sync.OnceValue(func() (rows []operatorClassRow) {
	for _, method := range []oid{btreeMethod, hashMethod} {
		add := func(class string, t types.Type, isDefault bool) {
			id := oid(10000 + len(rows))
			rows = append(rows, operatorClassRow{id, method, name(class), catalog.SystemSchema, superuser, id, t.OID, isDefault, 0})
		}
		for _, t := range types.Builtins() {
			own := t.Order() != nil && defaultClass(t) == t.Name+"_ops" && !t.Is(types.Unknown)
			if own || t.Is(types.AnyArray) || t.Name == "anyenum" {
				add(defaultClass(t), t, true)
			}
		}
		add("range_ops", types.Any, true)
		add("varchar_ops", types.Text, false)
		add("varchar_pattern_ops", types.Text, false)
		add("text_pattern_ops", types.Text, false)
		add("bpchar_pattern_ops", types.Bpchar, false)
	}
	for _, method := range index.Methods {
		for _, c := range index.Classes(method.Name) {
			if id := oid(10000 + len(rows)); c.Extension == "" {
				rows = append(rows, operatorClassRow{id, method.OID, name(c.Name), catalog.SystemSchema, superuser, id, c.Type.OID, c.Default, 0})
			}
		}
	}
	return rows
})

func classOf(t types.Type, class string, method oid) oid {
	for _, m := range index.Methods {
		if m.OID == method && !m.Ordered {
			class = cmp.Or(index.Find(m.Name, class, t), &index.Class{}).Name
		}
	}
	wanted := name(cmp.Or(class, defaultClass(t)))
	for _, c := range operatorClasses() {
		if c.Opcmethod == method && c.Opcname == wanted {
			return c.OID
		}
	}
	for _, c := range memberClasses() {
		if c.Opcmethod == method && (c.Opcname == wanted || class == "" && c.Opcdefault && c.Opcintype == t.OID) {
			return c.OID
		}
	}
	return 0
}

var collatedColumn = regexp.MustCompile(`^\(\$(\d+) COLLATE "\$\d+"\)$`)

// plainColumn returns the column that an expression consists of, in any collation, or 0.
func plainColumn(e catalog.Expression) int16 {
	number, _ := strings.CutPrefix(e.SQL, "$")
	if m := collatedColumn.FindStringSubmatch(e.SQL); m != nil {
		number = m[1]
	}
	if id, err := strconv.ParseInt(number, 10, 16); err == nil && len(e.Columns) == 1 {
		return int16(id)
	}
	return 0
}

// indexColumns describes an index's keys and included columns. An expression has no ID.
func (s *snapshot) indexColumns(index *catalog.Index) (columns []catalog.Column) {
	table := s.table(index.Table)
	for _, key := range index.Keys {
		column := catalog.Column{Name: "expr", Type: types.Unknown}
		if id := plainColumn(key.Expression); id != 0 {
			column = table.Columns[table.PositionOf(catalog.ColumnID(id))]
			for _, named := range key.Types { // it is that of a COLLATE clause
				column.Type.Collation = named.Collation
			}
		} else if e, err := binder.Load(&key.Expression, table); err == nil {
			column.Type = e.Type
			if e.Op == expr.Call && e.Func.Op == "" && e.Func.Name != "" {
				column.Name = e.Func.Name
			}
		}
		for base, n := column.Name, 1; slices.ContainsFunc(columns, func(c catalog.Column) bool { return c.Name == column.Name }); n++ {
			column.Name = base + strconv.Itoa(n)
		}
		columns = append(columns, column)
	}
	for _, id := range index.Include {
		columns = append(columns, table.Columns[table.PositionOf(id)])
	}
	return columns
}

// keyOf returns the primary or unique key that an index enforces, or nil.
func (s *snapshot) keyOf(index *catalog.Index) *catalog.Constraint {
	for _, k := range catalog.Referrers[*catalog.Constraint](s.Catalog, index.OID) {
		if k.Index == index.OID && k.Kind != catalog.ForeignKey {
			return k
		}
	}
	return nil
}

type indexRow struct {
	Indexrelid, Indrelid                                                            oid
	Indnatts, Indnkeyatts                                                           int16
	Indisunique, Indnullsnotdistinct, Indisprimary, Indisexclusion, Indimmediate    bool
	Indisclustered, Indisvalid, Indcheckxmin, Indisready, Indislive, Indisreplident bool
	Indkey                                                                          int2vector
	Indcollation, Indclass                                                          oidvector
	Indoption                                                                       int2vector
	Indexprs, Indpred                                                               nodeTree
}

func indexRows(s *snapshot) []indexRow {
	return convert(every[*catalog.Index](s), func(index *catalog.Index) indexRow {
		columns, key := s.indexColumns(index), s.keyOf(index)
		row := indexRow{
			Indexrelid: index.OID, Indrelid: index.Table, Indnatts: int16(len(columns)), Indnkeyatts: int16(len(index.Keys)),
			Indisunique: index.Unique, Indisclustered: index.Clustered, Indisreplident: index.ReplicaIdentity, Indnullsnotdistinct: index.NullsNotDistinct,
			Indisvalid: s.Complete(index), Indisready: !index.Unready, Indislive: true,
			Indisexclusion: index.IsExclusion(),
			Indisprimary:   key != nil && key.Kind == catalog.PrimaryKey, Indimmediate: key == nil || !key.Deferrable,
			Indkey: convert(columns, func(c catalog.Column) int16 { return int16(c.ID) }),
		}
		for i, key := range index.Keys {
			option := map[types.Direction]int16{
				{Descending: true}:                   1,
				{NullsFirst: true}:                   2,
				{Descending: true, NullsFirst: true}: 3,
			}[key.Direction]
			row.Indcollation = append(row.Indcollation, collationOf(columns[i].Type))
			row.Indoption = append(row.Indoption, option)
			row.Indclass = append(row.Indclass, classOf(columns[i].Type, key.Class, methodOf(index)))
		}
		if slices.Contains(row.Indkey, 0) {
			row.Indexprs = treeOf(treeKeys, index.OID, 0)
		}
		if index.Predicate != nil {
			row.Indpred = treeOf(treeCondition, index.OID, 0)
		}
		return row
	})
}

type constraintRow struct {
	OID                                                  oid
	Conname                                              name
	Connamespace                                         oid
	Contype                                              char
	Condeferrable, Condeferred, Convalidated             bool
	Conrelid, Contypid, Conindid, Conparentid, Confrelid oid
	Confupdtype, Confdeltype, Confmatchtype              char
	Conislocal                                           bool
	Coninhcount                                          int16
	Connoinherit                                         bool
	Conkey, Confkey                                      []int16
	Conpfeqop, Conppeqop, Conffeqop                      []oid
	Confdelsetcols                                       []int16
	Conexclop                                            []oid
	Conbin                                               nodeTree
}

func numbers(ids []catalog.ColumnID) []int16 {
	return convert(ids, func(id catalog.ColumnID) int16 { return int16(id) })
}

func constraintRows(s *snapshot) []constraintRow {
	rows := convert(every[*catalog.Constraint](s), s.constraintRow)
	for _, domain := range every[*catalog.Type](s) {
		for _, check := range domain.Checks {
			rows = append(rows, constraintRow{
				OID: check.OID, Conname: name(check.Name), Connamespace: domain.Scope, Contype: 'c',
				Convalidated: !check.NotValid, Contypid: domain.OID, Confupdtype: ' ', Confdeltype: ' ', Confmatchtype: ' ',
				Conislocal: true, Conbin: treeOf(treeCondition, domain.OID, check.OID),
			})
		}
	}
	return rows
}

func (s *snapshot) constraintRow(k *catalog.Constraint) constraintRow {
	table := s.table(k.Scope)
	row := constraintRow{
		OID: k.OID, Conname: name(k.Name), Connamespace: table.Scope, Contype: char(k.Kind), Conrelid: k.Scope,
		Conindid: k.Index, Confrelid: k.Target, Condeferrable: k.Deferrable, Condeferred: k.InitiallyDeferred,
		Convalidated: !k.NotValid, Conislocal: k.Parent == 0 && !k.Inherited, Confupdtype: char(cmp.Or(k.OnUpdate, ' ')),
		Confdeltype: char(cmp.Or(k.OnDelete, ' ')), Confmatchtype: ' ', Conkey: numbers(k.Columns),
		Confkey: numbers(k.TargetColumns), Confdelsetcols: numbers(k.DeleteSets), Conparentid: k.Parent,
		Connoinherit: k.Parent == 0,
	}
	switch {
	case k.Kind == catalog.Check:
		row.Conkey, row.Conbin, row.Conparentid = numbers(k.Check.Columns), treeOf(treeCondition, k.OID, 0), 0
		row.Coninhcount, row.Connoinherit = int16(len(s.CheckSources(k))), k.NoInherit
	case k.Kind == catalog.ForeignKey:
		row.Confmatchtype, row.Connoinherit = 's', table.Key == nil
		if k.MatchFull {
			row.Confmatchtype = 'f'
		}
	case k.Parent != 0:
		row.Coninhcount = 1
	}
	return row
}
