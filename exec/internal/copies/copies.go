// Package copies keeps the copies of reference tables, one on each shard server, equal to the local table.
//   - A statement changes only the local table, so its values are computed once and its row locks order all writers.
//   - The rows that it has touched are sent as they then are, before the commit or before the transaction reads a copy.
//   - A row of a copy carries the ID of the local one, by which it is replaced.
package copies

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/tributarydb/tributary/exec/internal/stored"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/fdw/postgres/layout"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

// maxDeleted is the most rows that one command deletes.
var maxDeleted = threshold.Of(10000, 2)

// Backlog is the rows of reference tables that a transaction has touched. Its zero value is empty.
type Backlog struct {
	runs []run
	// sent counts the runs that the copies have.
	sent int
}

// run is some rows with consecutive IDs.
type run struct {
	table   types.OID
	added   bool // they are new, so that no copy has them
	storage uint64
	first   storage.RowID
	count   int
}

// Note adds some rows. A rollback takes them out again, since it also frees them for others to change.
func (b *Backlog) Note(t *txn.Txn, table *catalog.Table, ids *vector.Vector, rows []int32, added bool) {
	before := len(b.runs)
	t.OnRollback(func() { b.runs = b.runs[:before] })
	for _, row := range rows {
		id := storage.RowID(ids.Words[row])
		if last := len(b.runs) - 1; last >= before && b.runs[last].first+storage.RowID(b.runs[last].count) == id {
			b.runs[last].count++
		} else {
			b.runs = append(b.runs, run{table.OID, added, table.Storage, id, 1})
		}
	}
}

// Pending reports whether the copies lack any of its rows.
func (b *Backlog) Pending() bool { return b.sent < len(b.runs) }

// Sender is what it takes to write copies.
type Sender struct {
	Ctx       context.Context
	Store     *storage.Store
	Relations plan.Relations
	Wrapper   fdw.Wrapper
	Statement *fdw.Statement
}

// Send brings the copies up to date.
func (b *Backlog) Send(s Sender) error {
	sent, byTable := b.sent, map[types.OID][]run{}
	s.Statement.Txn.OnRollback(func() { b.sent = sent })
	for _, r := range b.runs[sent:] {
		// If a table has other storage by now, its copies have been made anew.
		if table := catalog.Get[*catalog.Table](s.Statement.Catalog, r.table); table != nil && table.IsReference() && table.Storage == r.storage {
			byTable[r.table] = append(byTable[r.table], r)
		}
	}
	b.sent = len(b.runs)
	for _, oid := range slices.Sorted(maps.Keys(byTable)) {
		table, err := s.Relations.Relation(oid)
		if err == nil {
			err = s.replace(table, byTable[oid])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s Sender) replace(table *plan.Relation, runs []run) error {
	var touched, outdated []storage.RowID
	for _, r := range runs {
		for id := r.first; id < r.first+storage.RowID(r.count); id++ {
			if touched = append(touched, id); !r.added {
				outdated = append(outdated, id)
			}
		}
	}
	slices.Sort(touched)
	for ids := range slices.Chunk(outdated, maxDeleted) {
		var list []byte
		for _, id := range ids {
			list = strconv.AppendInt(append(list, ','), int64(id), 10)
		}
		commands := fdw.Commands{}
		for _, shard := range table.Shards {
			commands.Add(shard.Server, fmt.Sprintf("DELETE FROM %s WHERE %s = ANY ('{%s}')", layout.Name(shard), catalog.CopyIDColumn, list[1:]))
		}
		if err := s.Wrapper.(fdw.ShardHost).Execute(s.Ctx, s.Statement, commands); err != nil {
			return err
		}
	}
	return s.insert(table, table.Shards, func(heap *storage.Heap, columns []storage.Column, now *txn.Snapshot, send sendFunc) error {
		b, ids := vector.NewBatch(expr.Kinds(table.Vars)), vector.New(vector.Int)
		for _, id := range slices.Compact(touched) {
			b.Reset(0)
			found, err := heap.Fetch(b, columns, id, now)
			if ids.Fill(vector.IntValue(int64(id)), 1); found && err == nil {
				err = send(b, ids)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// Fill gives some empty copies all the rows of their table, which the caller has locked against writers.
func (s Sender) Fill(table *plan.Relation, copies []*plan.Relation) error {
	return s.insert(table, copies, func(heap *storage.Heap, columns []storage.Column, now *txn.Snapshot, send sendFunc) error {
		return heap.EachBatch(s.Ctx, columns, now, send, func([]storage.RowID) error { return nil })
	})
}

type sendFunc = func(rows *vector.Batch, ids *vector.Vector) error

// insert adds to some copies the rows that read finds.
func (s Sender) insert(table *plan.Relation, copies []*plan.Relation, read func(*storage.Heap, []storage.Column, *txn.Snapshot, sendFunc) error) error {
	var columns []storage.Column
	for position := range table.Columns {
		columns = append(columns, stored.Column(table, position))
	}
	writers := make([]fdw.Writer, len(copies))
	for i, shard := range copies {
		var err error
		if writers[i], err = s.Wrapper.NewWriter(s.Statement, shard); err != nil {
			return err
		}
	}
	now := s.Statement.Txn.LatestSnapshot()
	defer now.Release()
	s.Statement.Txn.Changes |= txn.AnyChanges
	if err := read(s.Store.Heap(storage.ID(table.Storage)), columns, now, func(b *vector.Batch, ids *vector.Vector) (err error) {
		change := fdw.Change{Command: plan.Insert, Rows: &vector.Batch{Cols: append(slices.Clip(b.Cols), ids), Rows: b.Rows}}
		for i := 0; i < len(writers) && err == nil; i++ {
			err = writers[i].Queue(s.Ctx, change, nil)
		}
		return err
	}); err != nil {
		return stored.NameInError(err, table)
	}
	return fdw.Flush(s.Ctx, writers...)
}
