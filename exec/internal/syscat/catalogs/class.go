package catalogs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/internal/syscat/column"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
)

// The catalogs that others refer to by OID.
const (
	pgType          = 1247
	pgProc          = 1255
	pgClass         = 1259
	pgAuthID        = 1260
	pgDatabase      = 1262
	pgForeignServer = 1417
	pgUserMapping   = 1418
	pgWrapper       = 2328
	pgAttrdef       = 2604
	pgConstraint    = 2606
	pgNamespace     = 2615
	pgRewrite       = 2618
	pgExtension     = 3079
)

func init() {
	syscat.Define(pgClass, "pg_class", classRows)
	syscat.Define(2611, "pg_inherits", inheritanceRows)
	syscat.Define(3350, "pg_partitioned_table", partitionedRows)
	syscat.Define(2224, "pg_sequence", sequenceRows)
	syscat.Define(pgRewrite, "pg_rewrite", rewriteRows)
}

type classRow struct {
	OID                                                                           types.OID
	Relname                                                                       column.Name
	Relnamespace, Reltype, Reloftype, Relowner, Relam, Relfilenode, Reltablespace types.OID
	Relpages                                                                      func(syscat.Session) int32
	Reltuples                                                                     func(syscat.Session) float32
	Relallvisible                                                                 int32
	Reltoastrelid                                                                 types.OID
	Relhasindex, Relisshared                                                      bool
	Relpersistence, Relkind                                                       column.Char
	Relnatts, Relchecks                                                           int16
	Relhasrules, Relhastriggers, Relhassubclass                                   bool
	Relrowsecurity, Relforcerowsecurity, Relispopulated                           bool
	Relreplident                                                                  column.Char
	Relispartition                                                                bool
	Relrewrite                                                                    types.OID
	Relfrozenxid                                                                  func(syscat.Session) column.XID
	Relminmxid                                                                    column.XID
	Relacl                                                                        []column.ACLItem
	Reloptions                                                                    []string
	Relpartbound                                                                  column.NodeTree
}

// IsRelation reports whether an object, which may be nil, is listed in pg_class.
func IsRelation(o catalog.Object) bool { return o != nil && o.Class().Namespace() == catalog.Relations }

func classRows(s *syscat.Snapshot) (rows []classRow) {
	for _, object := range s.Objects() {
		if !IsRelation(object) {
			continue
		}
		h, version := object.Head(), s.Catalog
		row := classRow{
			OID: h.OID, Relname: column.Name(h.Name), Relnamespace: h.Scope, Relowner: s.OwnerOf(object), Relacl: aclOf(s, object),
			Relpersistence: 'p', Relispopulated: true, Relreplident: 'n', Relfrozenxid: func(syscat.Session) column.XID { return 0 },
			Relpages:  func(session syscat.Session) int32 { return pagesOf(session, object) },
			Reltuples: func(session syscat.Session) float32 { return float32(LiveRows(session, version, object)) },
		}
		if h.Temporary {
			row.Relpersistence = 't'
		}
		if stored, ok := object.(catalog.Stored); ok {
			row.Relfilenode = types.OID(stored.StorageID())
		}
		switch o := object.(type) {
		case *catalog.Sequence:
			row.Relkind, row.Relnatts = 'S', int16(len(o.AsTable().Columns))
			if o.Unlogged {
				row.Relpersistence = 'u'
			}
		case *catalog.Index:
			row.Relkind, row.Relam, row.Relnatts, row.Relispartition = 'i', methodOf(o), int16(len(o.Keys)+len(o.Include)), o.Parent != 0
			row.Reloptions = optionList(o.Hints)
			if o.Storage == 0 {
				row.Relkind, row.Relhassubclass = 'I', len(catalog.Referrers[*catalog.Index](s.Catalog, o.OID)) > 0
			}
		case *catalog.Table:
			describeTable(s, &row, o)
			if toast, found := splitToast(&row); found {
				rows = append(rows, toast)
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// toastSchema is the OID of pg_toast, which has no row in pg_namespace, so that no tool lists its tables.
const toastSchema = 99

// splitToast moves a table's toast.* parameters, if it has any, to the row of a TOAST table, where pg_dump and psql look for them.
// That has no storage, and an OID from the upper half, which no object has.
func splitToast(table *classRow) (toast classRow, found bool) {
	var own, moved []string
	for _, option := range table.Reloptions {
		if rest, isToast := strings.CutPrefix(option, "toast."); isToast {
			moved = append(moved, rest)
		} else {
			own = append(own, option)
		}
	}
	if moved == nil {
		return toast, false
	}
	table.Reloptions, table.Reltoastrelid = own, table.OID|1<<31
	return classRow{
		OID: table.Reltoastrelid, Relname: column.Name(fmt.Sprint("pg_toast_", table.OID)), Relnamespace: toastSchema, Relowner: table.Relowner, Relam: heapMethod,
		Relpages: func(syscat.Session) int32 { return 0 }, Reltuples: func(syscat.Session) float32 { return 0 },
		Relpersistence: table.Relpersistence, Relkind: 't', Relispopulated: true, Relreplident: 'n', Reloptions: moved,
		Relfrozenxid: frozenID, Relminmxid: FirstMultiXact,
	}, true
}

func describeTable(s *syscat.Snapshot, row *classRow, t *catalog.Table) {
	row.Relkind, row.Reltype, row.Relnatts = column.Char(t.Relkind()), t.RowType, int16(t.LastColumn)
	row.Relispopulated, row.Relrowsecurity, row.Relforcerowsecurity = !t.Unpopulated, t.RowSecurity, t.ForceRowSecurity
	if t.Kind == catalog.Heap {
		row.Relfrozenxid, row.Relminmxid = frozenID, FirstMultiXact
	}
	if t.Unlogged {
		row.Relpersistence = 'u'
	}
	row.Relhasindex, row.Relhassubclass, row.Relhasrules = len(s.Indexes(t.OID)) > 0, len(s.Below(t.OID)) > 0, t.View != nil
	switch {
	case t.Kind == catalog.System && t.OID >= firstViewOID:
		row.Relkind = 'v'
	case t.OID < firstViewOID: // a catalog, even if a query defines it
		row.Relkind, row.Relam, row.Relhasrules = 'r', heapMethod, false
	case t.Kind == catalog.Heap:
		row.Relreplident, row.Relam = 'd', heapMethod
	case t.Kind == catalog.Partitioned:
		row.Relreplident = 'd'
	}
	if t.ReplicaIdentity != 0 {
		row.Relreplident = column.Char(t.ReplicaIdentity)
	}
	if of := s.Table(t.OfType); of != nil {
		row.Reloftype = of.RowType
	}
	row.Reloptions = optionList(t.Hints)
	if t.View != nil && t.View.Check != "" {
		row.Reloptions = append(row.Reloptions, "check_option="+strings.ToLower(string(t.View.Check)))
	}
	if row.Relispartition = t.Parent != 0; row.Relispartition {
		row.Relpartbound = treeOf(treeBound, t.OID, 0)
	}
	for _, k := range s.Constraints(t.OID) {
		if k.Kind == catalog.Check {
			row.Relchecks++
		}
	}
	row.Relhastriggers = len(s.Triggers(t.OID)) > 0
	// PostgreSQL enforces foreign keys by triggers, so psql looks for keys only where this is set.
	for ; t != nil && !row.Relhastriggers; t = s.Table(t.Parent) {
		row.Relhastriggers = slices.ContainsFunc(catalog.Referrers[*catalog.Constraint](s.Catalog, t.OID),
			func(k *catalog.Constraint) bool { return k.Target != 0 })
	}
}

type inheritanceRow struct {
	Inhrelid, Inhparent types.OID
	Inhseqno            int32
	Inhdetachpending    bool
}

func inheritanceRows(s *syscat.Snapshot) (rows []inheritanceRow) {
	for _, table := range syscat.Every[*catalog.Table](s) {
		for i, parent := range s.Parents(table) {
			rows = append(rows, inheritanceRow{Inhrelid: table.OID, Inhparent: parent.OID, Inhseqno: int32(i + 1), Inhdetachpending: table.Detaching})
		}
	}
	for _, index := range syscat.Every[*catalog.Index](s) {
		if index.Parent != 0 {
			rows = append(rows, inheritanceRow{Inhrelid: index.OID, Inhparent: index.Parent, Inhseqno: 1})
		}
	}
	return rows
}

type partitionedRow struct {
	Partrelid                types.OID
	Partstrat                column.Char
	Partnatts                int16
	Partdefid                types.OID
	Partattrs                column.Int2Vector
	Partclass, Partcollation column.OIDVector
	Partexprs                column.NodeTree
}

func partitionedRows(s *syscat.Snapshot) (rows []partitionedRow) {
	for _, table := range syscat.Every[*catalog.Table](s) {
		key := table.Key
		if key == nil {
			continue
		}
		row := partitionedRow{
			Partrelid: table.OID, Partstrat: column.Char(key.Strategy), Partnatts: int16(len(key.Parts)), Partattrs: syscat.Convert(key.Parts, plainColumn),
			Partclass: syscat.Convert(key.Types, func(t types.Type) types.OID {
				return classOf(t, "", btreeMethod)
			}), Partcollation: syscat.Convert(key.Types, collationOf),
		}
		for i, hash := range key.Hashes {
			row.Partclass[i] = hash.Class
		}
		if slices.Contains(row.Partattrs, 0) {
			row.Partexprs = treeOf(treeKeys, table.OID, 0)
		}
		for _, partition := range s.Partitions(table.OID) {
			if partition.Bound.Default {
				row.Partdefid = partition.OID
			}
		}
		rows = append(rows, row)
	}
	return rows
}

type sequenceRow struct {
	Seqrelid, Seqtypid                               types.OID
	Seqstart, Seqincrement, Seqmax, Seqmin, Seqcache int64
	Seqcycle                                         bool
}

func sequenceRows(s *syscat.Snapshot) []sequenceRow {
	return syscat.Convert(syscat.Every[*catalog.Sequence](s), func(q *catalog.Sequence) sequenceRow {
		return sequenceRow{q.OID, q.Type.OID, q.Start, q.Increment, q.Max, q.Min, q.Cache, q.Cycle}
	})
}

type rewriteRow struct {
	OID               types.OID
	Rulename          column.Name
	EvClass           types.OID
	EvType, EvEnabled column.Char
	IsInstead         bool
	EvQual, EvAction  column.NodeTree
}

// rewriteRows gives each view the rule that is its query, under the view's own OID.
func rewriteRows(s *syscat.Snapshot) (rows []rewriteRow) {
	for _, view := range syscat.Every[*catalog.Table](s) {
		if view.View != nil && view.OID >= firstViewOID {
			rows = append(rows, rewriteRow{view.OID, "_RETURN", view.OID, '1', 'O', true, "<>", treeOf(treeQuery, view.OID, 0)})
		}
	}
	return rows
}

// frozenID is the next ID. No row ever needs freezing, so checks for wraparound must find nothing old.
func frozenID(s syscat.Session) column.XID { return column.XID(s.Txn().Manager().NextID()) }

// FirstMultiXact stays the next one, as there are none.
const FirstMultiXact column.XID = 1

// PostgreSQL's catalogs have OIDs below firstViewOID, and its views have the later ones.
const firstViewOID = 12000
