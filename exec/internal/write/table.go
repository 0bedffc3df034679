package write

import (
	"context"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/exec/internal/counters"
	"github.com/tributarydb/tributary/exec/internal/routine"
	"github.com/tributarydb/tributary/exec/internal/stored"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/fdw"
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

// tables opens a statement's table, the root, and its partitions as their rows turn up.
type tables struct {
	ctx    context.Context
	run    *Writes
	env    eval.Env
	root   *plan.Relation
	opened map[types.OID]*table
	// inOrder lists the same tables as they were opened.
	inOrder []*table
	// checksKeys is unset while a table is only being copied.
	checksKeys bool
	// returns is set if the write yields its rows. count has how many they are.
	returns bool
	count   *int64
	// callsRoutines is set if a volatile routine may run between two rows, and so look for the first.
	callsRoutines bool
	// fires is set if triggers may fire. transitions has, by command, the rows that they have asked for.
	fires       bool
	transitions [plan.Merge]*routine.Transition
	cascade     *cascadeStatement // if the run is part of one
}

// table reads and writes the rows of one table. Its methods take columns in its own order.
type table struct {
	*tables
	*plan.Relation
	// inRoot has the position in the root of each column.
	inRoot []int
	tally  counters.Tally
	// moving is set for a partition that was being moved when the statement was planned.
	moving bool

	heap      *storage.Heap
	columns   []storage.Column // and then the version
	generated []eval.Evaluator // nil for a plain column
	checks    []eval.Evaluator
	// rowByRow is set if a check may look at the rows before its own.
	rowByRow bool
	// hasSideEffects is set if a check or a generated column may have any.
	hasSideEffects bool
	conditions     []eval.Predicate // of triggers
	indexes        []*tableIndex
	router         *router
	// ancestors route its rows, from its parent up, to test its partition bound.
	ancestors []*router
	// key is set for a foreign partition, and sharding for a distributed table.
	key      *fdw.PartitionKey
	sharding *sharding

	page    *vector.Batch // inserted rows that are held back until they fill a page
	paged   bool
	inserts int  // in this run
	watched bool // a routine has used the table in this run
	ids     []storage.RowID
	idWords vector.Vector
	fetched *vector.Batch // with the version, if the table is local

	version     vector.Vector
	withVersion []*vector.Vector
}

func (b builder) tables(root *plan.Relation) *tables {
	ts := &tables{run: b.writes, env: b.Env, root: root, opened: map[types.OID]*table{}, checksKeys: true, callsRoutines: b.writes.ChangesSession}
	b.writes.tables = append(b.writes.tables, ts)
	return ts
}

func (ts *tables) txn() *txn.Txn { return ts.run.Snapshot.Txn() }

func (ts *tables) writer() *storage.Writer { return ts.run.Store.Writer(ts.txn()) }

func (ts *tables) open(oid types.OID) (*table, error) {
	t := ts.opened[oid]
	if t != nil && !t.moving {
		return t, nil
	}
	r, err := ts.run.Relations.Relation(oid)
	if err != nil {
		return nil, err
	}
	moving := r.Moving
	if moving { // asked each time, since a plan keeps its tables from one transaction to the next
		if r, err = ts.run.Host.AwaitMove(r); err != nil || t != nil && t.Moves == r.Moves {
			return t, err
		}
	}
	t, compiler := ts.newTable(r), ts.env.Over(r.Vars)
	for position, c := range r.Columns {
		if c.Generated {
			t.generated[position] = compiler.Compile(r.Defaults[position])
			t.hasSideEffects = t.hasSideEffects || r.Defaults[position].Effects().Has(sideEffects)
		}
	}
	for _, check := range r.Checks {
		t.checks = append(t.checks, compiler.Compile(check.Expr))
		t.hasSideEffects = t.hasSideEffects || check.Expr.Effects().Has(sideEffects)
	}
	t.rowByRow = operator.HasStatefulCheck(r)
	ts.callsRoutines = ts.callsRoutines || t.rowByRow
	for ancestor := r.ParentRelation; ancestor != nil; ancestor = ancestor.ParentRelation {
		t.ancestors = append(t.ancestors, newRouter(ts.env, ancestor, r))
	}
	switch r.Kind {
	case catalog.Foreign:
		if r.ParentRelation != nil {
			t.key = &fdw.PartitionKey{Positions: r.BoundPositions(), Check: t.checkStoredKeys}
		}
	case catalog.Partitioned:
		t.router = newRouter(ts.env, r, ts.root)
	case catalog.Sharded:
		t.sharding = t.newSharding()
	case catalog.Heap:
		t.openHeap()
	}
	t.moving = moving
	ts.opened[oid], ts.inOrder = t, append(ts.inOrder, t)
	return t, nil
}

func (ts *tables) newTable(r *plan.Relation) *table {
	t := &table{tables: ts, Relation: r, inRoot: r.PositionsIn(ts.root), generated: make([]eval.Evaluator, len(r.Columns))}
	if r.Kind == catalog.Heap || r.Kind == catalog.Sharded {
		t.tally = ts.run.Counters.Table(r.OID)
	}
	t.page, t.fetched = vector.NewBatch(expr.Kinds(r.Vars)), vector.NewBatch(expr.Kinds(r.Vars))
	for position := range r.Columns {
		t.columns = append(t.columns, stored.Column(r, position))
	}
	return t
}

func (t *table) openHeap() {
	t.heap = t.run.Store.Heap(storage.ID(t.Storage))
	t.columns, t.fetched.Cols = append(t.columns, stored.Version), append(t.fetched.Cols, vector.New(vector.Int))
	for _, index := range t.Maintained {
		t.indexes = append(t.indexes, newTableIndex(t, index))
	}
}

// own puts columns that are in the root's order into the table's.
func (t *table) own(dst, rootCols []*vector.Vector) []*vector.Vector {
	dst = dst[:0]
	for _, position := range t.inRoot {
		dst = append(dst, rootCols[position])
	}
	return dst
}

// rowError is an error that one row of a batch caused.
type rowError struct {
	error
	row int32
}

func (e rowError) Unwrap() error { return e.error }

// spell lists some of a row's values for an error's detail.
func (ts *tables) spell(valueTypes []types.Type, cols []*vector.Vector, row int32) string {
	const longest = 64
	texts := make([]string, len(valueTypes))
	for c, t := range valueTypes {
		texts[c] = "null"
		if !cols[c].IsNull(row) {
			texts[c] = string(t.AppendText(nil, cols[c].Value(row), ts.run.Host.Format()))
		}
		if len(texts[c]) > longest {
			texts[c] = strings.ToValidUTF8(texts[c][:longest], "") + "..."
		}
	}
	return strings.Join(texts, ", ")
}

func (t *table) refuse(err *pgerr.Error, column, constraint string, cols []*vector.Vector, row int32) error {
	values := t.spell(expr.Types(expr.Exprs(t.Vars)), cols, row)
	return rowError{err.WithDetail("Failing row contains (%s).", values).WithObject(t.SchemaName, t.Name, column, constraint), row}
}

// generate computes the generated columns, in place.
func (t *table) generate(cols []*vector.Vector, rows []int32) (err error) {
	for c := 0; c < len(cols) && err == nil; c++ {
		if t.generated[c] != nil {
			cols[c], err = t.generated[c](cols, rows)
		}
	}
	return err
}

// check refuses a row that breaks a NOT NULL or a CHECK constraint.
func (t *table) check(cols []*vector.Vector, rows []int32) error {
	for c := range t.Columns {
		if column := &t.Columns[c]; column.NotNull && cols[c].HasNulls() {
			if k := slices.IndexFunc(rows, cols[c].IsNull); k >= 0 {
				err := pgerr.New(pgerr.NotNullViolation,
					`null value in column "%s" of relation "%s" violates not-null constraint`, column.Name, t.Name)
				return t.refuse(err, column.Name, "", cols, rows[k])
			}
		}
	}
	if t.sharding != nil {
		if err := t.checkKeyGiven(cols, rows); err != nil {
			return err
		}
	}
	for i, check := range t.checks {
		results, err := check(cols, rows)
		if err != nil {
			return err
		}
		if k := slices.IndexFunc(rows, func(i int32) bool { return results.Words[i] == 0 && !results.IsNull(i) }); k >= 0 {
			name := t.Checks[i].Name
			err := pgerr.New(pgerr.CheckViolation, `new row for relation "%s" violates check constraint "%s"`, t.Name, name)
			return t.refuse(err, "", name, cols, rows[k])
		}
	}
	return nil
}

// outsideBound returns the rows that are outside the table's partition bound, or one of its ancestors'.
func (t *table) outsideBound(cols []*vector.Vector, rows []int32) ([]int32, error) {
	inside, child := rows, t.Relation
	for _, ancestor := range t.ancestors {
		partitions, err := ancestor.route(cols, rows)
		if err != nil {
			return nil, err
		}
		outside := func(i int32) bool { return int(partitions[i]) != child.PositionInParent }
		if slices.ContainsFunc(inside, outside) {
			inside = slices.DeleteFunc(slices.Clone(inside), outside)
		}
		child = child.ParentRelation
	}
	return vector.Without(nil, rows, inside), nil
}

func (t *table) checkBound(cols []*vector.Vector, rows []int32) error {
	if len(t.ancestors) == 0 {
		return nil
	}
	outsideBound, err := t.outsideBound(cols, rows)
	if len(outsideBound) > 0 {
		err = t.refuse(pgerr.New(pgerr.CheckViolation, `new row for relation "%s" violates partition constraint`, t.Name),
			"", "", cols, outsideBound[0])
	}
	return err
}

// fetch reads one row as a snapshot sees it. It returns nil if there is none.
func (t *table) fetch(id storage.RowID, snapshot *txn.Snapshot) ([]*vector.Vector, error) {
	t.fetched.Reset(0)
	if found, err := t.heap.Fetch(t.fetched, t.columns, id, snapshot); !found || err != nil {
		return nil, stored.NameInError(err, t.Relation)
	}
	return slices.Clip(t.fetched.Cols[:len(t.Columns)]), nil
}

func (t *table) lock(claim storage.Claim) (storage.Outcome, error) {
	outcome, err := t.writer().Lock(t.ctx, claim)
	return outcome, stored.NameInError(err, t.Relation)
}
