package catalogs

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/internal/syscat/column"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/index"
	"github.com/tributarydb/tributary/sql/types"
)

func init() {
	syscat.Define(2610, "pg_index", indexRows)
	syscat.Define(pgConstraint, "pg_constraint", constraintRows)
	syscat.Define(2601, "pg_am", func(*syscat.Snapshot) []methodRow {
		return methods
	})
	syscat.Define(2616, "pg_opclass", func(s *syscat.Snapshot) []operatorClassRow { return append(operatorClassesIn(s), usersClasses(s)...) })
	syscat.Define(2753, "pg_opfamily", func(s *syscat.Snapshot) []familyRow {
		return syscat.Convert(operatorClassesIn(s), func(c operatorClassRow) familyRow {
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
	OID       types.OID
	Amname    column.Name
	Amhandler column.Regproc
	Amtype    column.Char
}

var methods = append([]methodRow{{heapMethod, "heap", 0, 't'}}, syscat.Convert(index.Methods, func(m index.Method) methodRow {
	return methodRow{m.OID, column.Name(m.Name), 0, 'i'}
})...)

func methodOf(index *catalog.Index) types.OID {
	return methods[slices.IndexFunc(methods, func(m methodRow) bool { return string(m.Amname) == index.Method() })].OID
}

type operatorClassRow struct {
	OID, Opcmethod                               types.OID
	Opcname                                      column.Name
	Opcnamespace, Opcowner, Opcfamily, Opcintype types.OID
	Opcdefault                                   bool
	Opckeytype                                   types.OID
}

type familyRow struct {
	OID, Opfmethod         types.OID
	Opfname                column.Name
	Opfnamespace, Opfowner types.OID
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
	for _, method := range []types.OID{btreeMethod, hashMethod} {
		add := func(class string, t types.Type, isDefault bool) {
			id := types.OID(10000 + len(rows))
			rows = append(rows, operatorClassRow{id, method, column.Name(class), catalog.SystemSchema, SuperuserOID, id, t.OID, isDefault, 0})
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
			if id := types.OID(10000 + len(rows)); c.Extension == "" {
				rows = append(rows, operatorClassRow{id, method.OID, column.Name(c.Name), catalog.SystemSchema, SuperuserOID, id, c.Type.OID, c.Default, 0})
			}
		}
	}
	return rows
})

func classOf(t types.Type, class string, method types.OID) types.OID {
	for _, m := range index.Methods {
		if m.OID == method && !m.Ordered {
			class = cmp.Or(index.Find(m.Name, class, t), &index.Class{}).Name
		}
	}
	wanted := column.Name(cmp.Or(class, defaultClass(t)))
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
func indexColumns(s *syscat.Snapshot, index *catalog.Index) (columns []catalog.Column) {
	table := s.Table(index.Table)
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
func keyOf(s *syscat.Snapshot, index *catalog.Index) *catalog.Constraint {
	for _, k := range catalog.Referrers[*catalog.Constraint](s.Catalog, index.OID) {
		if k.Index == index.OID && k.Kind != catalog.ForeignKey {
			return k
		}
	}
	return nil
}

type indexRow struct {
	Indexrelid, Indrelid                                                            types.OID
	Indnatts, Indnkeyatts                                                           int16
	Indisunique, Indnullsnotdistinct, Indisprimary, Indisexclusion, Indimmediate    bool
	Indisclustered, Indisvalid, Indcheckxmin, Indisready, Indislive, Indisreplident bool
	Indkey                                                                          column.Int2Vector
	Indcollation, Indclass                                                          column.OIDVector
	Indoption                                                                       column.Int2Vector
	Indexprs, Indpred                                                               column.NodeTree
}

func indexRows(s *syscat.Snapshot) []indexRow {
	return syscat.Convert(syscat.Every[*catalog.Index](s), func(index *catalog.Index) indexRow {
		columns, key := indexColumns(s, index), keyOf(s, index)
		row := indexRow{
			Indexrelid: index.OID, Indrelid: index.Table, Indnatts: int16(len(columns)), Indnkeyatts: int16(len(index.Keys)),
			Indisunique: index.Unique, Indisclustered: index.Clustered, Indisreplident: index.ReplicaIdentity, Indnullsnotdistinct: index.NullsNotDistinct,
			Indisvalid: s.Complete(index), Indisready: !index.Unready, Indislive: true,
			Indisexclusion: index.IsExclusion(),
			Indisprimary:   key != nil && key.Kind == catalog.PrimaryKey, Indimmediate: key == nil || !key.Deferrable,
			Indkey: syscat.Convert(columns, func(c catalog.Column) int16 { return int16(c.ID) }),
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
	OID                                                  types.OID
	Conname                                              column.Name
	Connamespace                                         types.OID
	Contype                                              column.Char
	Condeferrable, Condeferred, Convalidated             bool
	Conrelid, Contypid, Conindid, Conparentid, Confrelid types.OID
	Confupdtype, Confdeltype, Confmatchtype              column.Char
	Conislocal                                           bool
	Coninhcount                                          int16
	Connoinherit                                         bool
	Conkey, Confkey                                      []int16
	Conpfeqop, Conppeqop, Conffeqop                      []types.OID
	Confdelsetcols                                       []int16
	Conexclop                                            []types.OID
	Conbin                                               column.NodeTree
}

func numbers(ids []catalog.ColumnID) []int16 {
	return syscat.Convert(ids, func(id catalog.ColumnID) int16 { return int16(id) })
}

func constraintRows(s *syscat.Snapshot) []constraintRow {
	rows := syscat.RowsOf(s, syscat.Every[*catalog.Constraint](s), constraintRowOf)
	for _, domain := range syscat.Every[*catalog.Type](s) {
		for _, check := range domain.Checks {
			rows = append(rows, constraintRow{
				OID: check.OID, Conname: column.Name(check.Name), Connamespace: domain.Scope, Contype: 'c',
				Convalidated: !check.NotValid, Contypid: domain.OID, Confupdtype: ' ', Confdeltype: ' ', Confmatchtype: ' ',
				Conislocal: true, Conbin: treeOf(treeCondition, domain.OID, check.OID),
			})
		}
	}
	return rows
}

func constraintRowOf(s *syscat.Snapshot, k *catalog.Constraint) constraintRow {
	table := s.Table(k.Scope)
	row := constraintRow{
		OID: k.OID, Conname: column.Name(k.Name), Connamespace: table.Scope, Contype: column.Char(k.Kind), Conrelid: k.Scope,
		Conindid: k.Index, Confrelid: k.Target, Condeferrable: k.Deferrable, Condeferred: k.InitiallyDeferred,
		Convalidated: !k.NotValid, Conislocal: k.Parent == 0 && !k.Inherited, Confupdtype: column.Char(cmp.Or(k.OnUpdate, ' ')),
		Confdeltype: column.Char(cmp.Or(k.OnDelete, ' ')), Confmatchtype: ' ', Conkey: numbers(k.Columns),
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
