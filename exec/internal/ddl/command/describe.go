package command

import (
	"cmp"
	"fmt"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/depend"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/deparse"
)

// RelationKinds has the kinds of relation that statements name.
var RelationKinds = map[pg.ObjectType]string{
	pg.ObjectType_OBJECT_TABLE: KindTable, pg.ObjectType_OBJECT_FOREIGN_TABLE: KindForeign, pg.ObjectType_OBJECT_VIEW: KindView,
	pg.ObjectType_OBJECT_INDEX: KindIndex, pg.ObjectType_OBJECT_SEQUENCE: KindSequence, pg.ObjectType_OBJECT_MATVIEW: KindMaterialized,
}

// The kinds of relation, as messages call them.
const (
	KindTable        = "table"
	KindForeign      = "foreign table"
	KindView         = "view"
	KindMaterialized = "materialized view"
	KindIndex        = "index"
	KindSequence     = "sequence"
	KindType         = "type"
	KindSystem       = "system table"
)

var classNames = map[catalog.Class]string{
	catalog.ClassRole: "role", catalog.ClassDatabase: "database", catalog.ClassSchema: "schema", catalog.ClassIndex: KindIndex,
	catalog.ClassSequence: KindSequence, catalog.ClassConstraint: "constraint", catalog.ClassExtension: "extension",
	catalog.ClassServer: "server", catalog.ClassUserMapping: "user mapping", catalog.ClassType: KindType,
	catalog.ClassRoutine: "function", catalog.ClassTrigger: "trigger", catalog.ClassPolicy: "policy",
	catalog.ClassStatistics: "statistics object", catalog.ClassOperator: "operator", catalog.ClassCast: "cast",
	catalog.ClassCollation: "collation", catalog.ClassOperatorClass: "operator class",
	catalog.ClassEventTrigger: "event trigger", catalog.ClassPublication: "publication",
	catalog.ClassCluster: "cluster", catalog.ClassShardGroup: "shard group",
	catalog.ClassSubscription: "subscription", catalog.ClassOrigin: "replication origin", catalog.ClassPendingDrop: "pending drop",
}

var tableKindNames = map[catalog.TableKind]string{
	catalog.Heap:         KindTable,
	catalog.Partitioned:  KindTable,
	catalog.Foreign:      KindForeign,
	catalog.View:         KindView,
	catalog.System:       KindSystem,
	catalog.Composite:    KindType,
	catalog.Materialized: KindMaterialized,
}

// KindOf returns what messages call an object, such as "foreign table".
func KindOf(object catalog.Object) string {
	if table, ok := object.(*catalog.Table); ok {
		return tableKindNames[table.Relkind()]
	}
	return cmp.Or(classNames[object.Class()], catalog.SearchWords[object.Class()])
}

// WithArticle puts "a" or "an" before a kind of object.
func WithArticle(kind string) string {
	if kind == KindIndex {
		return "an " + kind
	}
	return "a " + kind
}

// Describe names a target for a message.
func (c *Command) Describe(t depend.Target) string {
	object := c.Catalog().Object(t.OID)
	head := object.Head()
	switch {
	case t.Default:
		return "default value for " + c.Describe(depend.Target{OID: t.OID, Column: t.Column})
	case t.Check != 0:
		return "constraint " + First(object.(*catalog.Type).Checks, func(k catalog.DomainCheck) bool { return k.OID == t.Check }).Name
	case t.Column != 0 && KindOf(object) == KindType:
		return fmt.Sprintf("column %s of composite %s", c.Table(t.OID).ColumnOf(t.Column).Name, c.Describe(depend.Target{OID: t.OID}))
	case t.Column != 0:
		return fmt.Sprintf("column %s of %s", c.Table(t.OID).ColumnOf(t.Column).Name, c.Describe(depend.Target{OID: t.OID}))
	case object.Class() == catalog.ClassRoutine:
		return "function " + c.Names().RoutineSignature(object.(*catalog.Routine))
	case object.Class() == catalog.ClassConstraint, object.Class() == catalog.ClassTrigger, object.Class() == catalog.ClassPolicy:
		return fmt.Sprintf("%s %s on %s", KindOf(object), head.Name, c.Describe(depend.Target{OID: head.Scope}))
	case object.Class() == catalog.ClassPublished:
		return fmt.Sprintf("publication of %s in %s", c.Describe(depend.Target{OID: object.(*catalog.Published).Member}), c.Describe(depend.Target{OID: head.Scope}))
	case object.Class() == catalog.ClassOperator:
		return "operator " + deparse.Style{Names: c.Names()}.OperatorSignature(object.(*catalog.Operator))
	case object.Class() == catalog.ClassCast:
		return fmt.Sprintf("cast from %s to %s", object.(*catalog.Cast).Source, object.(*catalog.Cast).Target)
	case object.Class() == catalog.ClassUserMapping:
		return fmt.Sprintf("user mapping for %s on %s", head.Name, c.Describe(depend.Target{OID: head.Scope}))
	case object.Class().Namespace() == catalog.Relations, catalog.SearchWords[object.Class()] != "":
		return KindOf(object) + " " + c.Names().ShortName(object)
	}
	return KindOf(object) + " " + head.Name
}
