package ddl

import (
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/depend"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// DropCascade drops an object and all that depends on it, without notices.
func DropCascade(s Session, oid types.OID) error {
	c := &command{Session: s}
	r, err := c.planRemoval([]depend.Target{{OID: oid}})
	if err != nil {
		return err
	}
	return c.remove(r.targets)
}

// removal is everything that goes when some targets are dropped. All of it is locked.
type removal struct {
	targets []depend.Target
	// cascades are those of the targets that were not asked for, and are no part of another.
	cascades []depend.Dependent
}

func (c *command) planRemoval(named []depend.Target) (*removal, error) {
	r := &removal{}
	seen, expected := map[depend.Target]bool{}, map[depend.Target]bool{}
	var visit func(d depend.Dependent) error
	visit = func(d depend.Dependent) error {
		expected[d.Target] = expected[d.Target] || d.Part
		if seen[d.Target] {
			return nil
		}
		if err := c.lockToDrop(d.Target); err != nil || !d.ExistsIn(c.catalog()) {
			return err
		}
		seen[d.Target] = true
		r.targets = append(r.targets, d.Target)
		r.cascades = append(r.cascades, d)
		return each(depend.On(c.catalog(), d.Target), visit)
	}
	// What has ceased to depend while its lock was awaited must stay, so the walk is repeated until it is stable.
	for {
		previous := r.targets
		*r = removal{}
		clear(seen)
		clear(expected)
		if err := each(named, func(t depend.Target) error { return visit(depend.Dependent{Target: t, Part: true}) }); err != nil {
			return nil, err
		}
		if slices.Equal(previous, r.targets) {
			break
		}
	}
	r.cascades = slices.DeleteFunc(r.cascades, func(d depend.Dependent) bool {
		return expected[d.Target] || (d.Column != 0 || d.Check != 0) && seen[depend.Target{OID: d.OID}] ||
			d.Default && seen[depend.Target{OID: d.OID, Column: d.Column}]
	})
	return r, nil
}

// remove deletes targets, dependents first.
func (c *command) remove(targets []depend.Target) error {
	for _, t := range targets {
		if o := c.catalog().Object(t.OID); o.Class() == catalog.ClassServer || o.Class() == catalog.ClassUserMapping {
			if err := c.Txn().DropParticipant(c.Context(), uint32(t.OID), c.describe(t)); err != nil {
				return err
			}
			c.forget(o)
		}
	}
	for _, t := range slices.Backward(targets) {
		switch {
		case !t.ExistsIn(c.catalog()):
		case t.Check != 0:
			edit(c, catalog.Get[*catalog.Type](c.catalog(), t.OID), func(domain *catalog.Type) {
				domain.Checks = slices.DeleteFunc(slices.Clone(domain.Checks), func(k catalog.DomainCheck) bool { return k.OID == t.Check })
			})
		case t.Column == 0:
			c.Delete(t.OID)
		default:
			table := c.table(t.OID).Clone()
			if i := table.PositionOf(t.Column); t.Default {
				table.Columns[i].Default, table.Columns[i].Identity = nil, catalog.NotIdentity
			} else {
				if table.Kind == catalog.Foreign {
					table.AbandonedColumns = append(slices.Clip(table.AbandonedColumns), fdw.RemoteName(&table.Columns[i]))
				}
				table.Columns = slices.Delete(table.Columns, i, i+1)
			}
			c.Put(table)
		}
	}
	return nil
}

// drop removes targets. What else depends on them is an error, or with CASCADE goes too.
func (c *command) drop(behavior pg.DropBehavior, named ...depend.Target) error {
	r, err := c.planRemoval(named)
	if err != nil {
		return err
	}
	if len(r.cascades) > 0 && behavior != pg.DropBehavior_DROP_CASCADE {
		what := "desired object(s) because other objects depend on them"
		if len(named) == 1 {
			what = c.describe(named[0]) + " because other objects depend on it"
		}
		return pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop %s", what).
			WithDetail("%s", listDependents(r.cascades, func(d depend.Dependent) string {
				return c.describe(d.Target) + " depends on " + c.describe(d.On)
			})).
			WithHint("Use DROP ... CASCADE to drop the dependent objects too.")
	}
	for _, t := range r.targets {
		if err := c.refuseDropInUse(t); err != nil {
			return err
		}
	}
	switch lines := listDependents(r.cascades, func(d depend.Dependent) string { return "drop cascades to " + c.describe(d.Target) }); {
	case len(r.cascades) == 1:
		c.Notice(pgerr.Notice("%s", lines))
	case len(r.cascades) > 1:
		c.Notice(pgerr.Notice("drop cascades to %d other objects", len(r.cascades)).WithDetail("%s", lines))
	}
	return c.remove(r.targets)
}

// refuseDropInUse fails if a cursor or a deferred check of this connection still needs a target.
func (c *command) refuseDropInUse(t depend.Target) error {
	switch o := c.catalog().Object(t.OID).(type) {
	case *catalog.Table:
		if t.Column == 0 {
			return c.RefuseIfInUse(o, "DROP TABLE")
		}
	case *catalog.Index:
		return c.RefuseIfInUse(c.table(o.Table), "DROP INDEX")
	}
	return nil
}

func listDependents(all []depend.Dependent, line func(depend.Dependent) string) string {
	const most = 100
	var lines []string
	for _, d := range all[:min(len(all), most)] {
		lines = append(lines, line(d))
	}
	if len(all) > most {
		lines = append(lines, fmt.Sprintf("and %d more", len(all)-most))
	}
	return strings.Join(lines, "\n")
}

// relationKinds has the kinds of relation that statements name.
var relationKinds = map[pg.ObjectType]string{
	pg.ObjectType_OBJECT_TABLE: kindTable, pg.ObjectType_OBJECT_FOREIGN_TABLE: kindForeign, pg.ObjectType_OBJECT_VIEW: kindView,
	pg.ObjectType_OBJECT_INDEX: kindIndex, pg.ObjectType_OBJECT_SEQUENCE: kindSequence, pg.ObjectType_OBJECT_MATVIEW: kindMaterialized,
}

func (c *command) dropObjects(stmt *pg.DropStmt) error {
	if stmt.Concurrent {
		switch err := c.RefuseInBlock("DROP INDEX CONCURRENTLY"); {
		case err != nil:
			return err
		case len(stmt.Objects) > 1:
			return errFeature("DROP INDEX CONCURRENTLY does not support dropping multiple objects")
		case stmt.Behavior == pg.DropBehavior_DROP_CASCADE:
			return errFeature("DROP INDEX CONCURRENTLY does not support CASCADE")
		}
	}
	var objects []catalog.Object
	var targets []depend.Target
	for _, node := range stmt.Objects {
		object, err := c.permitting(c.mayDrop).findToDrop(stmt.RemoveType, node)
		if err == nil {
			objects, targets = append(objects, object), append(targets, depend.Whole(object))
		} else if err := c.skipIf(stmt.MissingOk && isMissing(err), pgerr.From(err)); err != nil {
			return err
		}
	}
	for _, object := range objects {
		if whole, ok := c.wholeOf(object); ok && !slices.Contains(targets, whole) {
			return pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop %s because %s requires it", c.describe(depend.Whole(object)), c.describe(whole)).
				WithHint("You can drop %s instead.", c.describe(whole))
		}
	}
	return c.drop(stmt.Behavior, targets...)
}

// wholeOf returns what an object is an inseparable part of, if anything.
func (c *command) wholeOf(object catalog.Object) (depend.Target, bool) {
	switch o := object.(type) {
	case *catalog.Index:
		if key := c.keyOf(o.OID); key != nil && o.Parent == 0 {
			return depend.Target{OID: key.OID}, true
		}
		return depend.Target{OID: o.Parent}, o.Parent != 0
	case *catalog.Routine:
		return depend.Target{OID: o.Extension}, o.Extension != 0
	case *catalog.Trigger:
		return depend.Target{OID: o.Parent}, o.Parent != 0
	case *catalog.Sequence:
		return depend.Target{OID: o.OwnerTable, Column: o.OwnerColumn}, c.identityColumn(o) != nil
	}
	return depend.Target{}, false
}

func (c *command) findToDrop(kind pg.ObjectType, node *pg.Node) (catalog.Object, error) {
	switch name := node.GetString_().GetSval(); {
	case relationKinds[kind] != "":
		return c.findRelationToDrop(relationKinds[kind], syntax.Strings(node.GetList().Items))
	case namesRoutine(kind):
		return c.findRoutineToDrop(kind, node.GetObjectWithArgs())
	case kind == pg.ObjectType_OBJECT_TRIGGER:
		return c.lockTrigger(node, txn.AccessExclusive)
	case namesType(kind):
		return c.findTypeToDrop(kind, node.GetTypeName())
	case kind == pg.ObjectType_OBJECT_FOREIGN_SERVER:
		return c.lockServer(name, txn.AccessExclusive)
	case kind == pg.ObjectType_OBJECT_EXTENSION:
		return lockNamed[*catalog.Extension](c, c.Names().Database, name, txn.AccessExclusive,
			pgerr.New(pgerr.UndefinedObject, `extension "%s" does not exist`, name))
	case kind != pg.ObjectType_OBJECT_SCHEMA:
		return nil, pgerr.Unsupported("DROP %s", syntax.Keyword(kind))
	case name == "pg_catalog":
		return nil, pgerr.New(pgerr.DependentObjectsStillExist,
			"cannot drop schema pg_catalog because it is required by the database system")
	case strings.HasPrefix(name, "pg_temp_"):
		return nil, pgerr.Unsupported("dropping a temporary schema")
	default:
		return lockNamed[*catalog.Schema](c, c.Names().Database, name, txn.AccessExclusive, errNoSchema(name))
	}
}

func (c *command) findRelationToDrop(kind string, path []string) (catalog.Object, error) {
	name, err := syntax.DottedName(path)
	if err != nil {
		return nil, err
	}
	return c.lockFound(txn.AccessExclusive, func() (catalog.Object, error) {
		switch object, err := c.findRelation(name); {
		case pgerr.Is(err, pgerr.UndefinedTable) && kind == kindIndex, pgerr.Is(err, pgerr.UndefinedTable) && kind == kindForeign:
			return nil, pgerr.New(pgerr.UndefinedObject, `%s "%s" does not exist`, kind, name.Name)
		case pgerr.Is(err, pgerr.UndefinedTable):
			return nil, pgerr.New(pgerr.UndefinedTable, `%s "%s" does not exist`, kind, name.Name)
		case err != nil:
			return nil, err
		case object.Head().BuiltIn():
			return nil, errSystemCatalog(name.Name)
		case kindOf(object) != kind:
			return nil, errWrongType(`"%s" is not %s`, name.Name, withArticle(kind)).
				WithHint("Use DROP %s to remove %s.", strings.ToUpper(kindOf(object)), withArticle(kindOf(object)))
		case c.mayDrop(object) != nil:
			return nil, c.mayDrop(object)
		default:
			return object, c.lockToDrop(depend.Whole(object))
		}
	})
}

// lockToDrop locks a target, after the tables whose behaviour it is a part of.
func (c *command) lockToDrop(t depend.Target) error {
	var tables []types.OID
	switch o := c.catalog().Object(t.OID).(type) {
	case *catalog.Index:
		tables = []types.OID{o.Table}
	case *catalog.Constraint:
		tables = []types.OID{o.Scope, o.Target}
	case *catalog.Trigger:
		tables = []types.OID{o.Scope}
	case *catalog.Table:
		if o.Parent != 0 && t.Column == 0 {
			if err := c.lock(o.Parent, txn.AccessExclusive); err != nil {
				return err
			}
		}
	}
	for _, table := range tables {
		if table != 0 {
			if err := c.lockFamily(table, txn.AccessExclusive); err != nil {
				return err
			}
		}
	}
	return c.lock(t.OID, txn.AccessExclusive)
}
