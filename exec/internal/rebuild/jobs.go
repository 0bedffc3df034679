package rebuild

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strconv"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/stored"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

const batchRows = 2048

// jobsOf lists those of a database, each after the kinds that it may need.
func jobsOf(c *catalog.Catalog, database *catalog.Database, standing storage.Standing) []*job {
	var plain, references, sequences, keys, views []*job
	users := map[types.OID][]numbered{}
	for object := range c.All() {
		table, _ := object.(*catalog.Table)
		if table == nil || !c.Holds(database.OID, table) {
			continue
		}
		j := &job{object: table}
		switch {
		case table.Kind == catalog.Heap && table.IsReference():
			j.run, references = func(s Session) error { return refill(s, table.OID) }, append(references, j)
		case table.Kind == catalog.Heap && slices.ContainsFunc(c.Indexes(table.OID), func(ix *catalog.Index) bool { return ix.Global }):
			j.run, keys = func(s Session) error { return fillKeys(s, table.OID) }, append(keys, j)
			j.readable = !standing.Restored
		case table.Relkind() == catalog.Materialized && !table.Unpopulated && standing.Stale:
			j.run, views = func(s Session) error { return repopulate(s, table.OID) }, append(views, j)
		case table.Distribution != nil && standing.Restored:
			plain = append(plain, j)
		}
		for _, column := range table.Columns {
			if standing.Restored && table.Distribution != nil && column.Default != nil && catalog.KeyType(column.Type) == types.Int8.OID {
				for _, oid := range column.Default.Objects {
					users[oid] = append(users[oid], numbered{table, column.Name})
				}
			}
		}
	}
	for oid, columns := range users {
		if sequence := catalog.Get[*catalog.Sequence](c, oid); sequence != nil && !sequence.Cycle {
			sequences = append(sequences, &job{object: sequence, run: func(s Session) error { return advance(s, sequence, columns) }})
		}
	}
	slices.SortFunc(views, func(a, b *job) int { return cmp.Compare(a.object.Head().OID, b.object.Head().OID) })
	return slices.Concat(plain, references, sequences, keys, views)
}

// empty locks a table against writers, and deletes what an earlier attempt or an earlier time has left of it here.
func empty(s Session, oid types.OID) (*plan.Relation, error) {
	if err := command.New(s).Lock(oid, txn.Exclusive); err != nil {
		return nil, err
	}
	table, err := s.Binder().Relations.Relation(oid)
	if err != nil {
		return nil, err
	}
	s.Store().Empty(storage.ID(table.Storage))
	for _, index := range s.Names().Indexes(oid) {
		s.Store().Empty(storage.ID(index.Storage))
	}
	return table, nil
}

func fillKeys(s Session, oid types.OID) error {
	if _, err := empty(s, oid); err != nil {
		return err
	}
	return s.FillGlobalKeys(oid)
}

// refill reads a reference table from any of its copies. Rows get their old IDs, by which the copies know them.
func refill(s Session, oid types.OID) error {
	c := s.Names().Catalog
	servers := c.ShardServers(catalog.Get[*catalog.Table](c, oid).Distribution.Cluster)
	if home := slices.IndexFunc(servers, func(server *catalog.Server) bool { return server.Home }); home > 0 { // it is known to be up
		servers[0], servers[home] = servers[home], servers[0]
	}
	var failure error
	for _, server := range servers {
		table, err := empty(s, oid)
		if err != nil {
			return err
		} else if failure = readCopy(s, table, server); failure == nil {
			return command.Each(table.Maintained, func(ix *plan.Index) error { return s.BuildIndex(ix.OID) })
		}
	}
	return failure
}

func readCopy(s Session, table *plan.Relation, server *catalog.Server) error {
	source, wrapper, statement := table.CopyOn(server.OID), s.Wrapper(fdw.ShardWrapper), s.Remote()
	defer statement.End()
	all := &plan.Scan{Relation: source, Vars: source.Vars}
	var columns []storage.Column
	for position := range table.Columns {
		all.Positions, columns = append(all.Positions, position), append(columns, stored.Column(table, position))
	}
	all.Positions = append(all.Positions, len(columns)) // the row's ID
	node, err := wrapper.Pushdown(s.Context(), statement).Plan(server, all, all.Vars)
	if node == nil {
		return cmp.Or[error](err, pgerr.Unsupported(`reading the copy of "%s"`, table.Name))
	}
	scan := wrapper.NewScan(node)
	defer scan.Close()
	rows, b := s.Store().Heap(storage.ID(table.Storage)).Refill(columns), vector.NewBatch(expr.Kinds(all.Vars))
	for err = scan.Open(s.Context(), statement, nil); err == nil; {
		if err = scan.Next(b, batchRows); err == nil {
			err = rows.Add(b, b.Cols[len(columns)])
		}
	}
	if !errors.Is(err, io.EOF) {
		return err
	}
	rows.Finish()
	return nil
}

// repopulate leaves a view unpopulated if its query no longer runs, so that it can be mended or dropped.
func repopulate(s Session, oid types.OID) error {
	c := command.New(s)
	before := s.Txn().Savepoint()
	err := s.Repopulate(c.Table(oid))
	if err == nil || s.Context().Err() != nil || slices.Contains([]pgerr.Code{"08", "40", "53", "55", "57"}, pgerr.From(err).Code[:2]) {
		return err
	}
	s.Txn().RollbackTo(before)
	slog.Warn("a materialized view could not be computed again, and is left to be refreshed", "name", c.Table(oid).Name, "error", err)
	command.Edit(c, c.Table(oid), func(t *catalog.Table) { t.Unpopulated = true })
	return nil
}

// numbered is an integer column whose default takes values from a sequence.
type numbered struct {
	table  *catalog.Table
	column string
}

// advance moves a sequence past the values in its range that some columns hold.
func advance(s Session, definition *catalog.Sequence, columns []numbered) error {
	sequence, err := s.Store().Sequence(storage.ID(definition.Storage), storage.SequenceState{Last: definition.First, Called: definition.FirstCalled})
	if err != nil {
		return err
	}
	furthest, sign := "max", 1
	if definition.Increment < 0 {
		furthest, sign = "min", -1
	}
	return command.Each(columns, func(n numbered) error {
		row, err := s.FirstRow(fmt.Sprintf("SELECT pg_catalog.%s(%s) FROM %s WHERE %[2]s BETWEEN '%[4]d'::bigint AND '%d'::bigint",
			furthest, quote.QuoteIdent(n.column), s.Names().SQLName(n.table), definition.Min, definition.Max))
		if err != nil {
			return err
		}
		if used, err := strconv.ParseInt(row[0], 10, 64); err == nil && cmp.Compare(used, sequence.State().Last) != -sign { // or it has no rows
			sequence.Set(storage.SequenceState{Last: used, Called: true})
		}
		return nil
	})
}
