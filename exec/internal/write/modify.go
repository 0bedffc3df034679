package write

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/counters"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

// modify inserts, updates or deletes a batch of rows at a time.
type modify struct {
	operator.Unary
	*rowSource
	node     *plan.Modify
	values   *eval.List
	recheck  eval.Predicate
	upsert   *upsert
	policies policyChecks
	changes  txn.Changes

	// The columns of the table in hand.
	before, after []*vector.Vector
	change        change
	oldVersions   *vector.Vector

	// out holds the written rows at the places of the input rows that they came from.
	out     *vector.Batch
	passed  []int
	written []int32
}

// sideEffects are those by which an expression could tell of a row's values, other than by failing.
const sideEffects = expr.Stateful | expr.CallsRoutine | expr.ChangesSession | expr.ReadsTables

func (b builder) modify(n *plan.Modify) operator.Operator {
	if n.Command == plan.Merge && n.Pushed == nil {
		return b.mergeInto(n)
	}
	m := b.writing(n, n.Input.Columns())
	m.change.overtakes = n.Command == plan.Update && !n.Returns && !n.Target.Relation.Triggered && len(n.Checks) == 0 &&
		!expr.EffectsOf(plan.Exprs(n)...).Has(sideEffects)
	m.Unary = b.Eager().Input(n, n.Input)
	return withTriggers(m, &m.Unary, m.tables, n)
}

// writing returns a modify that has no input yet, for rows with the given columns.
func (b builder) writing(n *plan.Modify, layout []expr.Var) *modify {
	compiler := b.Over(layout)
	m := &modify{
		rowSource: b.rowSource(n.Target, layout), node: n,
		values: compiler.CompileList(n.Values), recheck: compiler.Predicate(n.Recheck), out: vector.NewBatch(expr.Kinds(n.Columns())),
	}
	m.policies = b.policyChecks(n.Checks, n.Checked)
	m.checksKeys, m.returns, m.count = !n.Rewrites, n.Returns, b.countOf(n)
	for position, column := range n.Target.Relation.Columns {
		if n.Command == plan.Update && (column.Generated || n.Target.Relation.Triggered || n.Assigns(position)) ||
			n.Pushed != nil && position < len(n.Assigned) && n.Assigned[position] {
			m.changes |= txn.ChangesTo(column.Name)
		}
	}
	if n.Command == plan.Merge {
		m.changes |= txn.NewRows
	}
	for _, v := range n.Passed {
		m.passed = append(m.passed, expr.Position(layout, v.ID))
	}
	if n.Conflict != nil {
		m.upsert = b.upsert(m)
	}
	return m
}

// countOf returns where a write counts its rows: for the command tag, unless it is in a WITH query.
func (b builder) countOf(n *plan.Modify) *int64 {
	if n == b.write {
		return &b.writes.Written
	}
	return new(int64)
}

func (m *modify) Open(ctx context.Context) error {
	if m.ctx = ctx; m.run.Remote.Concluding != nil { // its rows may have committed by the time that they are seen here
		if m.txn().Changes |= m.changes; m.node.Command == plan.Insert {
			m.txn().Changes |= txn.NewRows
		}
	}
	return m.Input.Open(ctx)
}

func (m *modify) Close() {
	m.Input.Close()
	m.reset()
}

func (m *modify) Next() (*vector.Batch, error) {
	for {
		b, err := m.Input.Next()
		if errors.Is(err, io.EOF) {
			if err := m.flush(); err != nil {
				return nil, err
			}
		}
		if err != nil {
			return nil, err
		}
		m.written = m.written[:0]
		for _, col := range m.out.Cols[:len(m.node.Result)] {
			col.Reset(vector.Extent(b.Rows))
		}
		if err := m.process(b); err != nil {
			return nil, m.locate(err)
		} else if err := m.run.Host.QueueFailure(); err != nil {
			return nil, err
		} else if m.run.Progress != nil {
			m.run.Progress(m.run.Written)
		}
		if m.node.Returns && len(m.written) > 0 {
			for i, place := range m.passed {
				m.out.Cols[len(m.node.Result)+i] = b.Cols[place]
			}
			slices.Sort(m.written)
			m.out.Rows = m.written
			return m.out, nil
		}
	}
}

// locate says which line of a COPY an error is about.
func (m *modify) locate(err error) error {
	if e, ok := errors.AsType[rowError](err); ok && m.run.Copy != nil {
		return pgerr.From(err).WithWhere("COPY %s, line %d", m.root.Name, m.run.Copy.Line(e.row))
	}
	return err
}

// countedAs is how the rows of a write count if only its command is known. A shard does not say which of a MERGE's it inserted.
func (m *modify) countedAs() counters.Count {
	switch m.node.Command {
	case plan.Insert:
		return counters.Inserted
	case plan.Delete:
		return counters.Deleted
	}
	return counters.Updated
}

// wrote counts rows of a table, and keeps them for RETURNING.
func (m *modify) wrote(t *table, as counters.Count, cols []*vector.Vector, rows []int32) {
	if !m.node.Rewrites {
		t.tally.Add(as, len(rows))
	}
	if *m.count += int64(len(rows)); t.sharding != nil {
		log := m.run.Host.ShardWrites()
		log.note(log.tableSlot(t.OID))
	}
	if !m.node.Returns {
		return
	}
	for c, position := range t.inRoot {
		m.out.Cols[position].CopyRows(cols[c], rows)
	}
	for _, i := range rows {
		m.out.Cols[len(m.root.Columns)].Words[i] = int64(t.OID)
	}
	m.returnVersions(rows)
	m.written = append(m.written, rows...)
}

// storedCopies is how many of a value there are on its way to disk: in its row, in its page, and in the log's batch.
const storedCopies = 3

func (m *modify) process(b *vector.Batch) error {
	if m.node.Command == plan.Insert {
		values, err := m.values.Eval(b.Cols, b.Rows)
		if err != nil {
			return err
		}
		if err := m.run.Host.Reserve(storedCopies * vector.LargestRow(values, b.Rows)); err != nil {
			return err
		}
		return m.insert(values, b.Rows)
	}
	for oids, rows := b.Cols[m.tableOID].Words, b.Rows; len(rows) > 0; {
		t, err := m.tableOf(b.Cols, rows[0])
		if err != nil {
			return err
		}
		n := 1
		for n < len(rows) && oids[rows[n]] == oids[rows[0]] && !t.rowByRow {
			n++
		}
		if t.isRemote() && m.node.LockLater != nil {
			err = m.lockAndAlter(t, b.Cols, rows[:n])
		} else if snapshot, failure := m.crosscheck(t, b.Cols, rows[:n]); failure != nil {
			err = failure
		} else {
			err = m.alter(t, b.Cols, rows[:n], snapshot)
		}
		if err != nil {
			return err
		}
		rows = rows[n:]
	}
	return nil
}

// crosscheck returns the snapshot in which rows must be unchanged, and refuses any that it cannot see.
func (m *modify) crosscheck(t *table, cols []*vector.Vector, rows []int32) (*txn.Snapshot, error) {
	if m.run.Cascade == nil || t.isRemote() || m.txn().Isolation == txn.ReadCommitted {
		return m.run.Snapshot, nil
	}
	own := m.run.Snapshot.AtTransactionStart()
	for _, row := range rows {
		if seen, err := t.fetch(m.idOf(cols, row), own); seen == nil {
			return nil, cmp.Or(err, errConcurrent("update"))
		}
	}
	return own, nil
}

// insert routes rows, whose columns are in the root's order, and adds them.
func (m *modify) insert(values []*vector.Vector, rows []int32) error {
	root, err := m.open(m.root.OID)
	if err != nil {
		return err
	}
	m.txn().Changes |= txn.NewRows
	if hasRows, pushed := m.node.Pushed[root.OID]; pushed && m.node.Command == plan.Insert {
		return m.insertedThere(root, values, rows, hasRows)
	}
	if root.router != nil {
		if err := root.checkBound(values, rows); err != nil {
			return err
		}
	}
	return root.distribute(values, rows, func(t *table, rows []int32) error {
		if m.run.Store.HasHome() && t.IsOnlyHere() && !m.node.Rewrites {
			return pgerr.Unsupported(`storing rows in "%s", which cannot be placed on the home,`, t.Name).
				WithDetail("Large objects, and tables with no columns, would be lost with the coordinator's disk.")
		}
		m.after = t.own(m.after, values)
		if m.fires {
			if proceed, err := m.beforeInsert(t, rows); !proceed {
				return err
			}
		}
		err := t.generate(m.after, rows)
		if err == nil {
			err = m.policies.check(t, m.after, rows)
		}
		if err == nil {
			err = t.check(m.after, rows)
		}
		if err == nil && t == root {
			err = t.checkBound(m.after, rows)
		}
		switch {
		case err != nil:
			return err
		case m.upsert != nil:
			return m.upsert.rows(t, m.after, rows)
		case t.Kind == catalog.Foreign:
			return m.insertRemote(t, m.after, rows)
		}
		if m.wrote(t, counters.Inserted, m.after, rows); t.Kind == catalog.Sharded {
			err = t.insertSharded(m.after, rows)
		} else {
			err = t.insert(m.after, rows)
		}
		if err != nil {
			return err
		}
		return m.inserted(t, m.after, rows)
	})
}

// alter updates or deletes input rows that are all of one table, and that snapshot has read.
func (m *modify) alter(t *table, cols []*vector.Vector, rows []int32, snapshot *txn.Snapshot) (err error) {
	m.txn().Changes |= m.changes
	m.before = m.before[:0]
	for _, position := range t.inRoot {
		m.before = append(m.before, cols[m.columns[position]])
	}
	if m.version >= 0 {
		m.oldVersions = cols[m.version]
	}
	if hasRows, pushed := m.node.Pushed[t.OID]; pushed {
		m.wrote(t, m.countedAs(), m.before, rows)
		if m.node.Command != plan.Update {
			return nil
		} else if err := t.checkStoredKeys(m.before, rows); err != nil || !hasRows {
			return err
		}
		return t.check(m.before, rows)
	}
	if m.fires {
		if proceed, err := m.lockForTriggers(t, cols, rows[0], snapshot); !proceed {
			return err
		}
	}
	c := &m.change
	c.assigned = m.node.Assigned
	c.ids, c.before, c.after, c.snapshot, c.moved = cols[m.rowID], m.before, nil, snapshot, false
	var outdated []int32
	if m.node.Command == plan.Update {
		outdated, err = m.update(t, cols, rows)
	} else if c.rows = rows; len(rows) > 0 {
		if _, proceed, err := m.beforeChange(t, nil, rows); !proceed {
			return err
		}
		err = t.apply(c)
		m.wrote(t, counters.Deleted, m.before, c.done)
		outdated = slices.Clone(c.outdated)
	}
	for i := 0; i < len(outdated) && err == nil; i++ {
		err = m.retry(t, cols, outdated[i])
	}
	return err
}

func (m *modify) update(t *table, cols []*vector.Vector, rows []int32) (outdated []int32, err error) {
	values, err := m.values.Eval(cols, rows)
	if err != nil {
		return nil, err
	}
	values, proceed, err := m.beforeChange(t, values, rows)
	if !proceed {
		return nil, err
	}
	c := &m.change
	m.after = t.own(m.after, values)
	c.after, err = m.after, t.generate(m.after, rows)
	if err != nil {
		return nil, err
	}
	var moving []int32
	if t.Relation == m.root {
		err = t.checkBound(c.after, rows)
	} else if moving, err = t.outsideBound(c.after, rows); len(moving) > 0 {
		rows = vector.Without(nil, rows, moving)
	}
	if c.rows = rows; err == nil { // a row that moves is tried as it is inserted
		err = m.policies.check(t, c.after, rows)
	}
	if err == nil && len(rows) > 0 {
		if !t.isRemote() || !m.node.Narrowed {
			err = t.check(c.after, rows)
		}
		if err == nil {
			err = t.apply(c)
			m.wrote(t, counters.Updated, c.after, c.done)
			outdated = slices.Clone(c.outdated)
		}
	}
	if err != nil || len(moving) == 0 {
		return outdated, err
	}
	if _, proceed, err := m.beforeChange(t, nil, moving); !proceed {
		return nil, err
	}
	c.rows, c.moved = moving, true
	if err = t.apply(c); err == nil && len(c.done) > 0 {
		t.tally.Add(counters.Deleted, len(c.done))
		err = m.insert(values, c.done)
	}
	return append(outdated, c.outdated...), err
}

// retry works on the newest version of a row that it has locked, if that still meets the condition.
func (m *modify) retry(t *table, cols []*vector.Vector, row int32) error {
	// A join can yield a row twice, and the later snapshot would take the first change for another command's.
	if own, err := t.heap.WrittenBy(m.idOf(cols, row), m.run.Snapshot); own || err != nil {
		return err
	}
	latest := m.txn().LockedRowSnapshot()
	defer latest.Release()
	cols, err := m.withRow(t, m.idOf(cols, row), latest, cols, row)
	var rows []int32
	if cols != nil {
		rows, err = m.recheck(cols, vector.Only(row))
	}
	if len(rows) == 0 || err != nil {
		m.txn().AwaitOvertaken() // the count will tell that the row has changed
		return err
	}
	return m.alter(t, cols, vector.Only(row), latest)
}
