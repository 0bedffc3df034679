package engine

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/engine/internal/portals"
	"github.com/tributarydb/tributary/exec/internal/ddl"
	"github.com/tributarydb/tributary/exec/internal/progress"
	"github.com/tributarydb/tributary/exec/internal/write"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

// Txn implements ddl.Session.
func (s *Session) Txn() *txn.Txn { return s.tx.Txn }

// Store implements ddl.Session.
func (s *Session) Store() *storage.Store { return s.engine.store }

// Wrapper implements ddl.Session and operator.Host.
func (s *Session) Wrapper(name string) fdw.Wrapper { return s.engine.extensions.Wrappers[name] }

// StatementName implements ddl.Session.
func (s *Session) StatementName(node *pg.Node) string {
	return cmp.Or(ddl.Tag(node), syntax.Describe(node))
}

// Evaluate implements ddl.Session.
func (s *Session) Evaluate(e *expr.Expr) (vector.Value, error) {
	v, err := eval.Env{Session: s}.Over(nil).Compile(e).Value()
	return v.Clone(), err
}

// FirstRow implements ddl.Session.
func (s *Session) FirstRow(sql string) (row []string, err error) {
	_, err = s.runInternal(sql, func(b *vector.Batch) error {
		row = []string{}
		for c, column := range s.plans.InternalColumns(sql) {
			text := []byte("null")
			if v := b.Cols[c].Value(b.Rows[0]); !v.Null {
				text = column.Type.AppendText(nil, v, &s.format)
			}
			row = append(row, string(text))
		}
		return io.EOF
	})
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return row, err
}

// ScanRows implements ddl.Session.
func (s *Session) ScanRows(table *catalog.Table, values []*expr.Expr, visit func(*vector.Batch) error) error {
	read := expr.Columns(values...).Filter(binder.TableVars(table))
	var columns []string
	for _, v := range read {
		columns = append(columns, quote.QuoteIdent(table.ColumnOf(catalog.ColumnID(v.ID)).Name))
	}
	var evaluators []eval.Evaluator
	for _, value := range values {
		evaluators = append(evaluators, eval.Env{Session: s}.Over(read).Compile(value))
	}
	_, err := s.runInternal("SELECT "+strings.Join(columns, ", ")+" FROM ONLY "+s.Names().SQLName(table), func(b *vector.Batch) (err error) {
		out := &vector.Batch{Cols: make([]*vector.Vector, len(values)), Rows: b.Rows}
		for i, evaluate := range evaluators {
			if out.Cols[i], err = evaluate(b.Cols, b.Rows); err != nil {
				return err
			}
		}
		return visit(out)
	})
	return err
}

// withLatest runs work that sees every commit so far, outside any plan.
func (s *Session) withLatest(work func(*operator.Run) error) error {
	run := s.newRun(s.relations())
	run.Snapshot = s.tx.LatestSnapshot()
	defer run.Snapshot.Release()
	return work(&run)
}

// BuildIndex implements ddl.Session.
func (s *Session) BuildIndex(oid types.OID) error {
	index := catalog.Get[*catalog.Index](s.relations().Catalog, oid)
	defer s.progress.Index.Update(func(p *progress.Index) { p.Partitions.Done = min(p.Partitions.Done+1, p.Partitions.Total) })
	heap := s.engine.store.Heap(storage.ID(catalog.Get[*catalog.Table](s.relations().Catalog, index.Table).Storage))
	if heap.Pages().Len() == 0 { // binding a new partition would go over the bounds of all the others
		return nil
	}
	defer s.runAs(s.Names().OwnerOf(index))() // its expressions may call the owner's functions
	return s.withLatest(func(run *operator.Run) error {
		table, err := run.Relations.Relation(index.Table)
		if err != nil {
			return err
		}
		blocks, tuples := progress.Count{Total: int64(heap.Pages().Len())}, progress.Count{Total: heap.Rows()}
		report := func(pages, rows int) {
			blocks.Done, tuples.Done = blocks.Done+int64(pages), tuples.Done+int64(rows)
			s.progress.Index.Update(func(p *progress.Index) {
				p.Phase, p.Blocks, p.Tuples = "building index: scanning table", blocks, tuples
			})
		}
		report(0, 0)
		return write.BuildIndex(s.ctx, write.NewWrites(run, s, nil), table, index, report)
	})
}

// IndexProgress implements ddl.Session.
func (s *Session) IndexProgress() *progress.Tracker[progress.Index] { return &s.progress.Index }

// CommitStep implements ddl.Session.
func (s *Session) CommitStep() error {
	defer s.begin()
	return s.commit()
}

// AbandonStep implements ddl.Session.
func (s *Session) AbandonStep(cleanUp func()) error {
	s.rollback()
	s.begin()
	cleanUp()
	stopped := s.ctx
	s.ctx = context.WithoutCancel(stopped)
	defer func() { s.ctx = stopped }()
	return s.CommitStep()
}

// Rewrite implements ddl.Session.
func (s *Session) Rewrite(old *catalog.Table, values []*expr.Expr) error {
	if s.tx.shardWrites.MayMissRows(s.tx.Txn, old.OID) {
		return errUnseenRows(old)
	}
	c, err := s.plans.Compile(binder.Params{}, func(b *binder.Binder) (*plan.Statement, error) { return b.Rewrite(old, values) })
	if err != nil {
		return err
	}
	x, err := s.start(c, nil, nil)
	if err != nil {
		return err
	}
	x.Run.Snapshot.Release()
	x.Run.Snapshot = s.tx.LatestSnapshot()
	if old.IsDistributed() || catalog.Get[*catalog.Table](c.Relations.Catalog, old.OID).IsDistributed() {
		defer s.progress.Copy.Start(progress.Copy{Table: old.OID, Command: "COPY FROM", Type: "CALLBACK"})()
		x.Writes.Progress = func(rows int64) { s.progress.Copy.Update(func(p *progress.Copy) { p.Tuples = rows }) }
	}
	_, err = s.finish(&x, portals.Discard)
	return err
}

// AnyRowByBound implements ddl.Session.
func (s *Session) AnyRowByBound(table, partition types.OID, inside bool) (bool, error) {
	err := s.withLatest(func(run *operator.Run) error {
		bound, err := run.Relations.Relation(partition)
		if err != nil {
			return err
		}
		test, err := write.NewBoundTest(s.ctx, write.NewWrites(run, s, nil), bound)
		if err != nil {
			return err
		}
		var columns []string
		for _, name := range test.Columns {
			columns = append(columns, quote.QuoteIdent(name))
		}
		from := s.Names().SQLName(catalog.Get[*catalog.Table](run.Remote.Catalog, table))
		_, err = s.runInternal("SELECT "+strings.Join(columns, ", ")+" FROM ONLY "+from, func(b *vector.Batch) error {
			outside, err := test.Outside(b)
			if err == nil && (inside && outside < b.Len() || !inside && outside > 0) {
				return io.EOF
			}
			return err
		})
		return err
	})
	if errors.Is(err, io.EOF) {
		return true, nil
	}
	return false, err
}

// RefuseIfInUse implements ddl.Session.
func (s *Session) RefuseIfInUse(table *catalog.Table, command string) error {
	tag := txn.ObjectTag(uint32(table.OID))
	if running := s.callStack.Calling.Plan; running != nil && running.Uses(tag) || s.callStack.CallersUse(tag) || s.portals.AnyReads(tag) {
		return pgerr.New(pgerr.ObjectInUse,
			`cannot %s "%s" because it is being used by active queries in this session`, command, table.Name)
	}
	for e := range s.tx.deferred.events.Pending() {
		if e.Table.OID == table.OID {
			return pgerr.New(pgerr.ObjectInUse, `cannot %s "%s" because it has pending trigger events`, command, table.Name)
		}
	}
	return s.tx.deferred.events.Err()
}
