package catalogs

import (
	"slices"

	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/internal/syscat/column"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/extension"
	"github.com/tributarydb/tributary/sql/types"
)

func init() { syscat.Define(2608, "pg_depend", dependRows) }

type dependRow struct {
	Classid, Objid       types.OID
	Objsubid             int32
	Refclassid, Refobjid types.OID
	Refobjsubid          int32
	Deptype              column.Char
}

// The kinds of dependency.
const (
	dependsNormally   = 'n' // dropped only with CASCADE
	dependsAsPart     = 'a' // dropped along with the other
	dependsInternally = 'i' // and never apart from it
	dependsAsMember   = 'e' // of an extension
	dependsAsPiece    = 'P' // of a partitioned index
)

// address is an object, or a column of one, as PostgreSQL's catalogs name it.
type address struct {
	class, id types.OID
	column    catalog.ColumnID
}

var catalogsOfClasses = map[catalog.Class]types.OID{
	catalog.ClassRole:          pgAuthID,
	catalog.ClassDatabase:      pgDatabase,
	catalog.ClassSchema:        pgNamespace,
	catalog.ClassTable:         pgClass,
	catalog.ClassIndex:         pgClass,
	catalog.ClassSequence:      pgClass,
	catalog.ClassConstraint:    pgConstraint,
	catalog.ClassExtension:     pgExtension,
	catalog.ClassCollation:     pgCollation,
	catalog.ClassServer:        pgForeignServer,
	catalog.ClassUserMapping:   pgUserMapping,
	catalog.ClassType:          pgType,
	catalog.ClassRoutine:       pgProc,
	catalog.ClassStatistics:    pgStatistics,
	catalog.ClassOperator:      pgOperator,
	catalog.ClassCast:          pgCast,
	catalog.ClassTrigger:       pgTrigger,
	catalog.ClassOperatorClass: pgOpclass,
	catalog.ClassEventTrigger:  pgEventTrigger,
	catalog.ClassPublication:   pgPublication,
	catalog.ClassPolicy:        pgPolicy,

	catalog.ClassSearchConfiguration: pgTSConfig,
	catalog.ClassSearchDictionary:    pgTSDict,
}

// CatalogOf returns the OID of the relation that lists an object.
func CatalogOf(o catalog.Object) types.OID { return addressOf(o).class }

func addressOf(o catalog.Object) address {
	return address{class: catalogsOfClasses[o.Class()], id: o.Head().OID}
}

// dependencies gathers the rows of pg_depend. As in PostgreSQL, what depends on a built-in object is not listed.
type dependencies struct {
	*syscat.Snapshot
	rows []dependRow
}

func (d *dependencies) add(from, on address, kind column.Char) {
	if !(&catalog.Header{OID: on.id}).BuiltIn() {
		d.rows = append(d.rows, dependRow{from.class, from.id, int32(from.column), on.class, on.id, int32(on.column), kind})
	}
}

func (d *dependencies) onObjects(from address, kind column.Char, ids ...types.OID) {
	for _, id := range ids {
		if e := extension.At(id); e != nil && Installed(d.Snapshot, e.Name) != nil {
			id = Installed(d.Snapshot, e.Name).OID
		}
		if on := d.Object(id); on != nil {
			d.add(from, addressOf(on), kind)
		}
	}
}

func (d *dependencies) onColumns(from address, kind column.Char, table types.OID, columns ...catalog.ColumnID) {
	for _, column := range columns {
		d.add(from, address{pgClass, table, column}, kind)
	}
}

func (d *dependencies) onTypes(from address, all ...types.Type) {
	for _, t := range all {
		d.add(from, address{class: pgType, id: t.ID()}, dependsNormally)
		d.onCollation(from, t)
		if t.Extension != "" && !t.UserDefined() {
			d.rows = append(d.rows, dependRow{from.class, from.id, int32(from.column), pgType, t.OID, 0, dependsNormally})
		}
	}
}

func (d *dependencies) onExpression(from address, e *catalog.Expression) {
	if e != nil {
		d.onObjects(from, dependsNormally, e.Objects...)
		d.onTypes(from, e.Types...)
	}
}

func dependRows(s *syscat.Snapshot) []dependRow {
	d := &dependencies{Snapshot: s}
	for _, row := range defaultACLRows(s) {
		d.onObjects(address{class: pgDefaultACL, id: row.OID}, dependsAsPart, row.Defaclnamespace)
	}
	for _, object := range s.Objects() {
		self := addressOf(object)
		if ids := catalog.TypeOIDs(object); ids != nil {
			d.add(address{class: pgType, id: ids[1]}, address{class: pgType, id: ids[0]}, dependsInternally)
		}
		switch o := object.(type) {
		case *catalog.Table:
			d.ofTable(o)
			for i := 0; o.Key != nil && i < len(o.Key.Parts); i++ {
				d.onObjects(self, dependsNormally, o.Key.Hashes[i].Class)
			}
		case *catalog.Index:
			d.ofIndex(o)
		case *catalog.Constraint:
			d.ofConstraint(o)
		case *catalog.Sequence:
			d.ofSequence(o)
		case *catalog.Type:
			d.ofType(o)
		case *catalog.Routine:
			d.ofRoutine(o)
			if o.Extension != 0 {
				d.add(self, address{class: pgExtension, id: o.Extension}, dependsAsMember)
			}
		case *catalog.Trigger:
			d.ofTrigger(o)
		case *catalog.EventTrigger:
			d.onObjects(self, dependsNormally, o.Function)
		case *catalog.Policy:
			d.ofPolicy(o)
		case *catalog.Statistics:
			d.ofStatistics(o)
		case *catalog.Operator:
			d.onObjects(self, dependsNormally, o.Scope, o.Function.OID)
			d.onTypes(self, append(slices.Clone(o.Args), o.Result)...)
		case *catalog.OperatorClass:
			d.ofOperatorClass(o)
		case *catalog.Cast:
			d.onObjects(self, dependsNormally, o.Function.OID)
			d.onTypes(self, o.Source, o.Target)
		case *catalog.Extension:
			d.onObjects(self, dependsNormally, o.Schema)
			d.ofMembers(o)
			if o.IsWrapper() {
				d.add(address{class: pgWrapper, id: o.OID}, self, dependsAsMember)
			}
		case *catalog.Server:
			d.add(self, address{class: pgWrapper, id: o.Extension}, dependsNormally)
		case *catalog.SearchDictionary:
			d.ofSearchDictionary(o)
		case *catalog.SearchConfiguration:
			d.onObjects(self, dependsNormally, append(o.References(), o.Scope)...)
		case *catalog.Collation:
			d.onObjects(self, dependsNormally, o.Scope)
		case *catalog.UserMapping:
			d.onObjects(self, dependsNormally, o.Scope)
		}
	}
	return d.rows
}

func (d *dependencies) ofTable(t *catalog.Table) {
	self, rowType := addressOf(t), address{class: pgType, id: t.RowType}
	if t.Kind == catalog.Composite {
		d.add(self, rowType, dependsInternally)
		d.onObjects(rowType, dependsNormally, t.Scope)
	} else {
		d.add(rowType, self, dependsInternally)
		d.onObjects(self, dependsNormally, slices.Concat([]types.OID{t.Scope, t.Server}, t.Inherits, t.Key.References())...)
		d.onObjects(self, dependsAsPart, t.Parent)
	}
	if of := d.Table(t.OfType); of != nil {
		d.add(self, address{class: pgType, id: of.RowType}, dependsNormally)
	}
	for _, c := range t.Columns {
		d.onTypes(address{pgClass, t.OID, c.ID}, c.Type)
		if hasDefault(c) {
			value := address{class: pgAttrdef, id: defaultOID(t.OID, c.ID)}
			d.onExpression(value, c.Default)
			if c.Generated {
				d.onColumns(value, dependsInternally, t.OID, c.ID)
				d.onColumns(value, dependsNormally, t.OID, c.Default.Columns...)
			} else {
				d.onColumns(value, dependsAsPart, t.OID, c.ID)
			}
		}
	}
	d.onObjects(self, dependsAsMember, t.Extension)
	if t.View != nil {
		d.ofView(t)
	}
}

func (d *dependencies) ofView(view *catalog.Table) {
	rule := address{class: pgRewrite, id: view.OID}
	d.add(rule, addressOf(view), dependsInternally)
	d.onQuery(rule, view.View, 0)
}

// onQuery lists what a stored query names, each once. Of the table that holds it, only the columns count.
func (d *dependencies) onQuery(rule address, q *catalog.ViewQuery, holder types.OID) {
	start, read := len(d.rows), map[types.OID]bool{holder: true}
	for _, source := range q.Sources {
		for _, c := range source.Columns {
			if c.Used {
				d.onColumns(rule, dependsNormally, source.OID, c.ID)
				read[source.OID] = true
			}
		}
	}
	d.onObjects(rule, dependsNormally, slices.DeleteFunc(q.References(), func(id types.OID) bool { return read[id] })...)
	for _, named := range q.Types {
		d.onTypes(rule, named.Type)
	}
	seen := map[dependRow]bool{}
	d.rows = append(d.rows[:start], slices.DeleteFunc(d.rows[start:], func(row dependRow) (repeated bool) {
		repeated, seen[row] = seen[row], true
		return repeated
	})...)
}

func (d *dependencies) ofIndex(index *catalog.Index) {
	self := addressOf(index)
	d.onObjects(self, dependsAsPiece, index.Parent)
	if key := keyOf(d.Snapshot, index); key != nil {
		d.add(self, addressOf(key), dependsInternally)
		return
	}
	columns := slices.Clone(index.Include)
	for _, key := range index.Keys {
		d.onExpression(self, &key.Expression)
		columns = append(columns, key.Columns...)
	}
	d.onExpression(self, index.Predicate)
	if index.Predicate != nil {
		columns = append(columns, index.Predicate.Columns...)
	}
	d.onColumns(self, dependsAsPart, index.Table, slices.Compact(slices.Sorted(slices.Values(columns)))...)
}

func (d *dependencies) ofConstraint(k *catalog.Constraint) {
	self := addressOf(k)
	d.onColumns(self, dependsAsPart, k.Scope, k.Columns...)
	switch k.Kind {
	case catalog.Check:
		d.onColumns(self, dependsAsPart, k.Scope, k.Check.Columns...)
		d.onColumns(self, dependsNormally, k.Scope, k.Check.Columns...)
		d.onExpression(self, k.Check)
	case catalog.ForeignKey:
		d.onColumns(self, dependsNormally, k.Target, k.TargetColumns...)
		d.onObjects(self, dependsNormally, k.Index)
	default:
		d.onObjects(self, dependsAsPiece, k.Parent)
	}
}

func (d *dependencies) ofSequence(q *catalog.Sequence) {
	self := addressOf(q)
	d.onObjects(self, dependsNormally, q.Scope)
	if table := d.Table(q.OwnerTable); table != nil {
		kind := column.Char(dependsAsPart)
		c := table.Columns[table.PositionOf(q.OwnerColumn)]
		if c.Identity != catalog.NotIdentity && slices.Contains(c.Default.Objects, q.OID) {
			kind = dependsInternally
		}
		d.onColumns(self, kind, table.OID, q.OwnerColumn)
	}
}

func (d *dependencies) ofType(t *catalog.Type) {
	self := addressOf(t)
	d.onObjects(self, dependsNormally, t.Scope)
	d.onExpression(self, t.Default)
	if t.Base != nil {
		d.onTypes(self, *t.Base)
	}
	for _, check := range t.Checks {
		constraint := address{class: pgConstraint, id: check.OID}
		d.add(constraint, self, dependsAsPart)
		d.onExpression(constraint, check.Check)
	}
}
