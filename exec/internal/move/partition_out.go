package move

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"
	"golang.org/x/sync/errgroup"

	"github.com/tributarydb/tributary/exec/internal/copyfmt"
	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/extensions"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/fdw/postgres/layout"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

// moveOut takes a local partition to the server. All that it does there is one transaction.
func (m *partitionMove) moveOut() error {
	m.schema = cmp.Or(m.schema, m.Catalog().SchemaName(m.table))
	local, err := m.Binder().Relations.Relation(m.table.OID)
	if err != nil {
		return err
	}
	there := new(*local)
	there.Table = m.asForeign()
	if err := m.checkLeaving(there); err != nil {
		return err
	}
	indexes, notices, err := m.spellIndexes(there)
	if err != nil {
		return err
	} else if err := m.createRemote(there); err != nil {
		return err
	} else if err := m.holdWriters(); err != nil {
		return err
	} else if err := m.copyOut(there); err != nil {
		return err
	}
	m.phase("building indexes")
	if err := run(m.Context(), m.link, strings.Join(append(indexes, "ANALYZE "+m.remote.Table, "COMMIT"), "; ")); err != nil {
		return err
	} else if err := m.becomeForeign(); err != nil {
		return err
	}
	for _, notice := range notices {
		m.Notice(notice)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(m.Context()), readerPatience)
	defer cancel()
	_ = run(ctx, m.link, "COMMENT ON TABLE "+m.remote.Table+" IS NULL") // the move stands even so
	return nil
}

// asForeign is the partition as it is to be.
func (m *partitionMove) asForeign() *catalog.Table {
	t := m.Table(m.table.OID).Clone()
	t.Kind, t.Storage, t.Server, t.Moves = catalog.Foreign, 0, m.server.OID, t.Moves+1
	t.Options = catalog.Options{{Name: fdw.SchemaNameOption, Value: m.schema}, {Name: fdw.TableNameOption, Value: t.Name}}
	t.Hints, t.Unlogged, t.ReplicaIdentity = nil, false, 0
	for i := range t.Columns {
		t.Columns[i].Missing = nil
	}
	return t
}

// checkLeaving refuses a partition that has anything which a foreign table cannot.
func (m *partitionMove) checkLeaving(there *plan.Relation) error {
	c, oid := m.Catalog(), m.table.OID
	if keys := append(m.ForeignKeysFrom(oid), c.ForeignKeysReaching(oid)...); len(keys) > 0 {
		return m.refuse(`A foreign table cannot keep foreign key "%s".`, keys[0].Name)
	} else if m.table.RowSecurity || len(catalog.Referrers[*catalog.Policy](c, oid)) > 0 {
		return m.refuse("A foreign table cannot have row-level security of its own.")
	} else if m.table.OfType != 0 {
		return m.refuse("A foreign table cannot be a typed table.")
	}
	for _, trigger := range c.Triggers(oid) {
		if trigger.Constraint || trigger.OldTable != "" || trigger.NewTable != "" {
			return m.refuse(`A foreign table cannot have trigger "%s", which is a constraint or has transition tables.`, trigger.Name)
		}
	}
	parts := indexParts(c, oid)
	for _, part := range parts {
		for _, user := range catalog.Referrers[catalog.Object](c, part) {
			if !slices.Contains(parts, user.Head().OID) {
				return m.refuse(`"%s" depends on "%s", which a foreign table cannot have.`, user.Head().Name, c.Object(part).Head().Name)
			}
		}
	}
	for i, column := range there.Columns {
		if column.Generated && !layout.Computes(there.Defaults[i]) {
			return m.refuse(`The server cannot compute generated column "%s".`, column.Name)
		}
	}
	return nil
}

// spellIndexes returns the commands that build the partition's indexes there, and the notices for what is left behind.
// A part of the parent's index can be, unless it enforces something, since it is built again when the partition returns.
func (m *partitionMove) spellIndexes(there *plan.Relation) (commands []string, notices []*pgerr.Error, _ error) {
	for _, index := range m.Catalog().Indexes(there.OID) {
		var own []string
		if ix := command.First(there.Indexes, func(ix *plan.Index) bool { return ix.OID == index.OID }); ix != nil {
			own = layout.CreatePartitionIndex(m.Catalog(), there, ix)
		}
		switch {
		case own == nil && (index.Unique || index.IsExclusion()):
			return nil, nil, m.refuse(`The server cannot enforce "%s" as it is enforced here.`, index.Name)
		case own == nil && index.Parent == 0:
			return nil, nil, m.refuse(`The server cannot build index "%s".`, index.Name).WithHint("Drop that index first.")
		case own == nil:
			notices = append(notices, pgerr.Notice(`index "%s" is not built on server "%s"`, index.Name, m.server.Name))
		}
		if key := m.KeyOf(index.OID); len(index.Comments) > 0 || len(index.Hints) > 0 || key != nil && len(key.Comments) > 0 {
			notices = append(notices, pgerr.Notice(`the comment and the storage parameters of "%s" are not kept`, index.Name))
		}
		commands = append(commands, own...)
	}
	if len(m.table.Hints) > 0 {
		notices = append(notices, pgerr.Notice(`the storage parameters of "%s" are not kept`, m.table.Name))
	}
	return commands, append(notices, pgerr.Notice(`partition "%s" is now a foreign table`, m.table.Name).
		WithHint(`Change its columns on server "%s" before you do here, and back it up there: pg_dump leaves its rows out.`, m.server.Name)), nil
}

// createRemote begins the transaction there, with an empty table.
func (m *partitionMove) createRemote(there *plan.Relation) error {
	ctx, name := m.Context(), layout.Name(there)
	taken := func(p *catalog.PendingDrop) bool { return p.Server == m.server.OID && p.Table == name }
	if slices.ContainsFunc(m.pendingDrops(), taken) {
		m.phase("waiting for old readers")
		if err := m.awaitDrops(taken); err != nil {
			return err
		}
	}
	// CREATE SCHEMA IF NOT EXISTS needs a privilege even if it does nothing.
	schemas, err := m.link.Query(ctx, "BEGIN; SELECT 1 FROM pg_namespace WHERE nspname = "+quote.QuoteLiteral(m.schema))
	if err == nil && len(schemas) == 0 {
		err = run(ctx, m.link, "CREATE SCHEMA "+quote.QuoteIdent(m.schema))
	}
	if err == nil {
		err = run(ctx, m.link, fmt.Sprintf("%s; COMMENT ON TABLE %s IS '%s'", layout.CreatePartition(there), name, unfinishedMark))
	}
	if pgerr.Is(err, pgerr.DuplicateTable) {
		return pgerr.From(err).WithHint("Drop it there, or pass another target_schema.")
	} else if err != nil {
		return err
	} else if err := m.findRemote(name); err != nil {
		return err
	} else if err := m.checkUsers(); err != nil {
		return err
	}
	release, err := m.Hold(m.remote.OID)
	if err != nil {
		return err
	}
	m.releases = append(m.releases, release)
	m.Put(m.remote)
	return m.CommitStep()
}

// checkUsers refuses to take the rows out of the reach of a role that has privileges on them.
func (m *partitionMove) checkUsers() error {
	c, users := m.Catalog(), map[string]bool{}
	for _, table := range c.Lineage(m.table.OID) {
		for _, grant := range slices.Concat(append(slices.Collect(maps.Values(table.ColumnACLs)), c.ACLOf(table))...) {
			if role := catalog.Get[*catalog.Role](c, grant.Grantee); role != nil {
				users[role.Name] = true
			} else {
				users[catalog.PublicUser] = true
			}
		}
	}
	for _, user := range slices.Sorted(maps.Keys(users)) {
		mapping := mappingOf(c, m.server.OID, user)
		if mapping == nil {
			return m.refuse(`Role "%s" has privileges on the table, and no user mapping for the server.`, user).WithHint("Create one, for it or for PUBLIC.")
		}
		login, named := mapping.Options.Get("user")
		if !named && user == catalog.PublicUser {
			continue
		}
		login = cmp.Or(login, user)
		rows, err := m.link.Query(m.Context(), fmt.Sprintf(`SELECT 1 FROM pg_roles r, pg_class c WHERE rolname = %s AND c.oid = %d
			AND has_schema_privilege(r.oid, relnamespace, 'USAGE') AND has_table_privilege(r.oid, c.oid, 'SELECT')`, quote.QuoteLiteral(login), m.remote.RemoteOID))
		if err != nil {
			return err
		} else if len(rows) == 0 {
			return m.refuse(`Role "%s" logs in there as "%s", who could not read the new table.`, user, login).
				WithHint("Give it privileges on new tables there, with ALTER DEFAULT PRIVILEGES.")
		}
	}
	return nil
}

func (m *partitionMove) copyOut(there *plan.Relation) error {
	m.phase("copying")
	var fields []types.Field
	var values []*expr.Expr
	for i, v := range binder.TableVars(m.table) {
		if column := &there.Columns[i]; !column.Generated {
			fields, values = append(fields, types.Field{Name: column.Name, Type: column.Type}), append(values, v.Expr())
		}
	}
	options, err := copyfmt.ParseOptions(nil, false, fields)
	if err != nil {
		return err
	}
	writer, ctx := copyfmt.NewWriter(fields, options, layout.ExactFormat), m.Context()
	in, out := io.Pipe()
	var load errgroup.Group
	load.Go(func() error {
		err := m.link.CopyIn(ctx, "COPY "+m.remote.Table+" FROM STDIN", in) // which leaves out the generated columns
		_ = in.CloseWithError(err)                                          // never fails
		return err
	})
	const bufferBytes = 64 << 10
	var buffer []byte
	err = m.ScanRows(m.table, values, func(b *vector.Batch) (err error) {
		for i := 0; i < len(b.Rows) && err == nil; i++ {
			if buffer, err = writer.AppendRow(buffer, b.Cols, b.Rows[i]); err == nil && (len(buffer) >= bufferBytes || i == len(b.Rows)-1) {
				_, err = out.Write(buffer)
				buffer = buffer[:0]
			}
		}
		m.reportRows(b.Len())
		return err
	})
	_ = out.CloseWithError(err) // never fails
	if failure := load.Wait(); err == nil || errors.Is(err, io.ErrClosedPipe) {
		return failure
	}
	return err
}

func (m *partitionMove) becomeForeign() error {
	if m.server.Cluster != 0 {
		if err := m.Lock(m.server.Cluster, txn.AccessShare); err != nil { // remove_shard_server looks for partitions under this lock
			return err
		} else if catalog.Find[*catalog.Extension](m.Catalog(), m.Names().Database, m.server.Wrapper) == nil { // a dump needs it
			if err := extensions.Create(m.Command, &pg.CreateExtensionStmt{Extname: m.server.Wrapper, IfNotExists: true}); err != nil {
				return err
			}
		}
	}
	if err := m.Pin(m.server.OID); err != nil {
		return err
	}
	before, table := m.Catalog(), m.asForeign()
	table.Analyzed = m.Statistics(table.OID)
	for _, oid := range indexParts(before, table.OID) {
		m.Delete(oid)
	}
	m.Put(table)
	m.Delete(m.remote.OID)
	return m.switchOver(before)
}
