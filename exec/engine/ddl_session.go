package engine

import (
	"errors"
	"io"
	"slices"

	"github.com/tributarydb/tributary/exec"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

// Txn implements ddl.Session.
func (s *Session) Txn() *txn.Txn { return s.tx.Txn }

// Store implements ddl.Session.
func (s *Session) Store() *storage.Store { return s.engine.store }

// Wrapper implements ddl.Session and exec.Host.
func (s *Session) Wrapper(name string) fdw.Wrapper { return s.engine.extensions.Wrappers[name] }

// Evaluate implements ddl.Session.
func (s *Session) Evaluate(e *expr.Expr) (vector.Value, error) {
	v, err := eval.Env{Session: s}.Over(nil).Compile(e).Value()
	return v.Clone(), err
}

// FirstRow implements ddl.Session.
func (s *Session) FirstRow(sql string) (row []string, err error) {
	_, err = s.runInternal(sql, func(b *vector.Batch) error {
		row = []string{}
		for c, column := range s.cache.internal[sql].generic.Output {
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

// withLatest runs work that sees every commit so far, outside any plan.
func (s *Session) withLatest(work func(*exec.Run) error) error {
	run := s.newRun(s.relations())
	run.Snapshot = s.tx.LatestSnapshot()
	defer run.Snapshot.Release()
	return work(&run)
}

// BuildIndex implements ddl.Session.
func (s *Session) BuildIndex(index types.OID) error {
	c := s.relations().Catalog
	defer s.runAs(c.OwnerOf(c.Object(index)))() // its expressions may call the owner's functions
	return s.withLatest(func(run *exec.Run) error {
		table, err := run.Relations.Relation(catalog.Get[*catalog.Index](run.Remote.Catalog, index).Table)
		if err != nil {
			return err
		}
		return exec.BuildIndex(s.ctx, run, table, index)
	})
}

// Rewrite implements ddl.Session.
func (s *Session) Rewrite(old *catalog.Table, values []*expr.Expr) error {
	c, err := s.compile(binder.Params{}, func(b *binder.Binder) (*plan.Statement, error) { return b.Rewrite(old, values) })
	if err != nil {
		return err
	}
	x, err := s.start(c, nil, nil)
	if err != nil {
		return err
	}
	x.Run.Snapshot.Release()
	x.Run.Snapshot = s.tx.LatestSnapshot()
	_, err = s.finish(&x, discard)
	return err
}

// leaves returns the local tables that hold a table's rows.
func leaves(relations *binder.Relations, table types.OID) (found []*plan.Relation, err error) {
	root := catalog.Get[*catalog.Table](relations.Catalog, table)
	if root == nil {
		return nil, nil
	}
	for _, member := range relations.Catalog.Family(root) {
		if member.Kind == catalog.Heap {
			leaf, err := relations.Relation(member.OID)
			if err != nil {
				return nil, err
			}
			found = append(found, leaf)
		}
	}
	return found, nil
}

// FindStray implements ddl.Session.
func (s *Session) FindStray(table, partition types.OID, inside bool) (found bool, err error) {
	tables, err := leaves(s.relations(), table)
	if err != nil {
		return false, err
	}
	err = s.withLatest(func(run *exec.Run) error {
		bound, err := run.Relations.Relation(partition)
		for i := 0; i < len(tables) && !found && err == nil; i++ {
			found, err = exec.FindStray(s.ctx, run, tables[i], bound, inside)
		}
		return err
	})
	return found, err
}

// RefuseIfInUse implements ddl.Session.
func (s *Session) RefuseIfInUse(table *catalog.Table, command string) error {
	tag := txn.ObjectTag(uint32(table.OID))
	active := slices.ContainsFunc(s.routines.frames, func(f routineFrame) bool { return f.caller.plan != nil && f.caller.plan.uses(tag) })
	for _, p := range s.portals {
		active = active || p.reads(tag)
	}
	if active {
		return pgerr.New(pgerr.ObjectInUse,
			`cannot %s "%s" because it is being used by active queries in this session`, command, table.Name)
	}
	if slices.ContainsFunc(s.tx.events.deferred, func(e exec.Event) bool { return e.Table.OID == table.OID && !e.Undone() }) {
		return pgerr.New(pgerr.ObjectInUse, `cannot %s "%s" because it has pending trigger events`, command, table.Name)
	}
	return nil
}
