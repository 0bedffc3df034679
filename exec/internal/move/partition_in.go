package move

import (
	"fmt"
	"strings"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/constraints"
	"github.com/tributarydb/tributary/exec/internal/ddl/indexes"
	"github.com/tributarydb/tributary/exec/internal/ddl/tables"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/fdw/postgres/layout"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

// moveIn brings a foreign partition here, with the indexes and constraints that its server has for it.
func (m *partitionMove) moveIn() error {
	if err := m.findRemote(m.remoteName(m.table)); err != nil {
		return err
	} else if err := m.checkArriving(); err != nil {
		return err
	} else if err := m.holdWriters(); err != nil {
		return err
	} else if err := m.Txn().Manager().CatchUp(m.Context(), txn.Place(m.server.OID)); err != nil {
		return err
	}
	// This waits for commits that the server has yet to hear of, and holds its other clients' writes.
	if err := run(m.Context(), m.link, "BEGIN; LOCK TABLE "+m.remote.Table+" IN EXCLUSIVE MODE"); err != nil {
		return err
	}
	definitions, err := m.link.Query(m.Context(), fmt.Sprintf(definitionsQuery, m.remote.RemoteOID))
	if err != nil {
		return err
	}
	m.phase("copying")
	before := m.Catalog()
	table := m.table.Clone()
	table.Kind, table.Server, table.Moves = catalog.Heap, 0, table.Moves+1
	table.Options, table.Unchecked, table.AbandonedColumns, table.Analyzed = nil, 0, nil, nil
	for i := range table.Columns {
		table.Columns[i].Options = nil
	}
	m.Put(table)
	if err := tables.Rewrite(m.Command, m.table, expr.Exprs(binder.TableVars(m.table))); err != nil {
		return err
	}
	m.reportRows(int(m.Store().Heap(storage.ID(m.Table(table.OID).Storage)).Rows()))
	m.phase("building indexes")
	if err := m.rebuild(definitions); err != nil {
		return err
	}
	m.Put(m.remote)
	return m.switchOver(before)
}

func (m *partitionMove) remoteName(table *catalog.Table) string {
	return layout.Name(m.Binder().Relations.Detached(table))
}

// obstacleQuery describes what would be lost with a table, or keep it from being dropped. It takes its OID and the columns that are copied.
const obstacleQuery = `WITH t AS (SELECT * FROM pg_class WHERE oid = %d)
	SELECT 'is not a plain table' FROM t WHERE relkind <> 'r' OR EXISTS (SELECT FROM pg_inherits WHERE t.oid IN (inhrelid, inhparent))
	UNION ALL SELECT 'is owned by another role' FROM t WHERE NOT pg_has_role(relowner, 'USAGE')
	UNION ALL SELECT 'has row-level security' FROM t WHERE relrowsecurity
	UNION ALL SELECT format('has column "%%s", which the partition lacks', attname) FROM t JOIN pg_attribute ON attrelid = t.oid
		WHERE attnum > 0 AND NOT attisdropped AND attname <> ALL (ARRAY[%s]::name[])
	UNION ALL SELECT format('has foreign key "%%s"', conname) FROM t JOIN pg_constraint ON t.oid IN (conrelid, confrelid) WHERE contype = 'f'
	UNION ALL SELECT format('has trigger "%%s"', tgname) FROM t JOIN pg_trigger ON tgrelid = t.oid WHERE NOT tgisinternal
	UNION ALL SELECT format('has rule "%%s"', rulename) FROM t JOIN pg_rewrite ON ev_class = t.oid
	UNION ALL SELECT format('is needed by %%s', pg_describe_object(classid, objid, 0)) FROM t JOIN pg_depend
		ON refclassid = 'pg_class'::regclass AND refobjid = t.oid OR refclassid = 'pg_type'::regclass AND refobjid = reltype
		WHERE deptype = 'n' AND classid NOT IN ('pg_constraint'::regclass, 'pg_attrdef'::regclass) AND objid <> t.oid`

// checkArriving refuses a partition whose table on the server is more than its rows, since that table is dropped.
func (m *partitionMove) checkArriving() error {
	for _, other := range catalog.Referrers[*catalog.Table](m.Catalog(), m.server.OID) {
		if other.OID != m.table.OID && m.remoteName(other) == m.remote.Table {
			return m.refuse(`Foreign table "%s" reads the same table there.`, other.Name)
		}
	}
	var columns []string
	for i := range m.table.Columns {
		columns = append(columns, quote.QuoteLiteral(fdw.RemoteName(&m.table.Columns[i])))
	}
	for _, name := range m.table.AbandonedColumns {
		columns = append(columns, quote.QuoteLiteral(name))
	}
	rows, err := m.link.Query(m.Context(), fmt.Sprintf(obstacleQuery, m.remote.RemoteOID, strings.Join(columns, ", ")))
	if len(rows) > 0 {
		return m.refuse("Table %s there %s.", m.remote.Table, rows[0][0])
	}
	return err
}

// definitionsQuery gives the name, the statement and the comment of each of a table's constraints and other indexes, oldest first.
const definitionsQuery = `SELECT name, definition, obj_description(index, 'pg_class') FROM (
		SELECT oid, conname, format('ALTER TABLE t ADD CONSTRAINT %%I %%s', conname, pg_get_constraintdef(oid)), conindid
		FROM pg_constraint WHERE conrelid = %d AND contype IN ('c', 'p', 'u', 'x')
		UNION ALL SELECT oid, relname, pg_get_indexdef(oid), oid FROM pg_index JOIN pg_class ON oid = indexrelid
		WHERE indrelid = %[1]d AND indisvalid AND NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = indexrelid AND conrelid = indrelid)
	) d (oid, name, definition, index) ORDER BY oid`

// rebuild gives the local table what definitionsQuery has found, and then the parts of its parent's indexes that it still lacks.
func (m *partitionMove) rebuild(definitions [][]string) error {
	oid, partNames := m.table.OID, map[string]string{}
	for _, row := range definitions {
		name, sql, comment := row[0], row[1], row[2]
		if layout.IsPartMark(comment) { // the parent's definition is the better one, and it may have been dropped
			partNames[comment] = name
		} else if err := m.define(name, sql); err != nil && m.Context().Err() == nil {
			return m.refuse(`"%s" there cannot be made here: %s.`, name, pgerr.From(err).Message).WithHint("Drop it there first.")
		} else if err != nil {
			return err
		}
	}
	for _, parent := range m.Catalog().Indexes(m.table.Parent) {
		if err := indexes.Extend(m.Command, parent, m.Table(oid)); err != nil {
			return err
		}
	}
	return command.Each(m.Catalog().Indexes(oid), func(index *catalog.Index) error {
		name := partNames[layout.PartMark(index.Parent)]
		if name == "" || m.Catalog().Named(catalog.Name{Scope: index.Scope, Namespace: catalog.Relations, Name: name}) != nil {
			return nil
		}
		return tables.Rename(m.Command, index, name)
	})
}

// define makes one index or constraint. It takes no lock, as the move has those that it needs.
func (m *partitionMove) define(name, sql string) error {
	table := m.Table(m.table.OID)
	if m.Constraint(table.OID, name) != nil {
		return nil
	}
	for i, column := range m.table.Columns {
		if remote := fdw.RemoteName(&m.table.Columns[i]); remote != column.Name && strings.Contains(sql, quote.QuoteIdent(remote)) {
			return pgerr.Unsupported(`translating the name of column "%s"`, remote)
		}
	}
	statements, err := parser.Parse(sql)
	if err != nil {
		return err
	} else if len(statements) != 1 {
		return pgerr.Unsupported("its definition")
	}
	if commands := statements[0].Node.GetAlterTableStmt().GetCmds(); len(commands) == 1 {
		if def := commands[0].GetAlterTableCmd().GetDef().GetConstraint(); def != nil {
			return constraints.Add(m.Command, table, def)
		}
	}
	stmt := statements[0].Node.GetIndexStmt()
	if stmt == nil {
		return pgerr.Unsupported("its definition")
	} else if err := indexes.CheckMethod(stmt, false); err != nil {
		return err
	}
	spec, err := indexes.Read(m.Command, table, stmt)
	if err != nil {
		return err
	}
	return indexes.Add(m.Command, spec)
}
