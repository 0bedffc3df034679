package engine

import (
	"cmp"
	"slices"
	"strconv"
	"weak"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/optimizer"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

// statement is a parsed statement that may run many times.
type statement struct {
	parser.Statement // with no Node if it is empty
	// source is the text that its locations count from.
	source     string
	paramTypes []types.Type
	prepared   int64 // when
	// variables is set within a routine.
	variables binder.Variables
	// literals are those of source, if some of them have been made the parameters.
	literals    []parser.Literal
	liftsLimits bool
	// promised is set if a client has been told the columns, and so they may not change.
	promised bool
	columns  []plan.Output

	// generic is its plan for any parameters, if one has been made and is good enough.
	generic *compiled
	// variants holds its plans instead, if they depend on the partitions that the parameters reach.
	variants planVariants
	// custom is set if it is planned each time, for the values of its parameters.
	custom bool
	// unchecked is set for the server's own statements, which need no privileges.
	unchecked bool
}

// planned reports whether a statement is one that the binder turns into a plan.
func planned(node *pg.Node) bool {
	switch n := node.GetNode().(type) {
	case *pg.Node_SelectStmt:
		return intoClause(n.SelectStmt) == nil
	case *pg.Node_InsertStmt, *pg.Node_UpdateStmt, *pg.Node_DeleteStmt, *pg.Node_MergeStmt:
		return true
	}
	return false
}

// bound is what binding gives: a plan that says what to compute, and the conditions under which it holds.
type bound struct {
	// trace is for EXPLAIN (RULES), and otherwise nil.
	trace func(pass string)
	*plan.Statement
	relations *binder.Relations
	locks     []txn.HeldLock
	params    binder.Params
	temporary bool
	fleeting  bool
	// changesForeign is set if it may write or lock rows of a foreign table.
	changesForeign bool
	// unchecked has the foreign tables, below those that it names, whose rows may break their constraints.
	unchecked []*catalog.Table
	// denied is the error for a privilege that role lacks. It is raised when a plan is made, and not when a statement is prepared.
	role   types.OID
	denied error
}

// compiled is a finished plan.
type compiled struct {
	bound
	generation   uint64
	serializable bool
	sizes        []tableSize
	footprint    fdw.Footprint
	// source is set if it can be planned again. isRerun is set if it has been, because a commit came between its snapshots.
	source  *statement
	isRerun bool
	// tree is kept from the last run, unless it is in use. Its buffers may have grown to any size, so the collector may take it.
	tree weak.Pointer[exec.Tree]
}

var accessModes = [...]txn.Mode{binder.Reads: txn.AccessShare, binder.LocksRows: txn.RowShare, binder.Writes: txn.RowExclusive}

func (s *Session) lockAll(locks []txn.HeldLock) error {
	for _, lock := range locks {
		if _, err := s.tx.Lock(s.ctx, lock.Tag, lock.Mode, true); err != nil {
			return err
		}
	}
	return nil
}

// bind binds a statement and locks its tables. If the catalog changed while it waited for them, it binds again.
func (s *Session) bind(params binder.Params, bind func(*binder.Binder) (*plan.Statement, error)) (bound, error) {
	for {
		b := s.Binder()
		b.Params, b.Params.Types = params, slices.Clone(params.Types)
		statement, err := bind(b)
		result := bound{
			Statement: statement,
			relations: b.Relations,
			params:    b.Params,
			fleeting:  b.HoldsCurrentTime,
			role:      s.role(),
			denied:    b.Denied(),
		}
		for _, use := range b.Uses {
			for _, table := range b.Resolver.Descendants(use.Table) {
				result.locks = append(result.locks, txn.HeldLock{Tag: txn.ObjectTag(uint32(table.OID)), Mode: accessModes[use.Access]})
				result.temporary = result.temporary || table.Temporary
				result.changesForeign = result.changesForeign || table.Kind == catalog.Foreign && use.Access != binder.Reads
				if table.Unchecked != 0 && table.OID != use.Table.OID {
					result.unchecked = append(result.unchecked, table)
				}
			}
		}
		if err := s.lockAll(result.locks); err != nil {
			return result, err
		}
		if now := s.relations(); now == b.Relations || err == nil && unchanged(b, now.Catalog) {
			return result, err
		}
	}
}

// unchanged reports whether all that a binder used is the same in a later catalog.
// Without it, steady DDL on other tables could keep a statement binding for ever.
func unchanged(b *binder.Binder, now *catalog.Catalog) bool {
	for _, use := range b.Uses {
		for _, table := range b.Resolver.Descendants(use.Table) {
			if now.Object(table.OID) != b.Resolver.Object(table.OID) ||
				!slices.Equal(catalog.Referrers[catalog.Object](now, table.OID), catalog.Referrers[catalog.Object](b.Resolver.Catalog, table.OID)) {
				return false
			}
		}
	}
	return true
}

func (s *Session) bindStatement(node *pg.Node, params binder.Params) (bound, error) {
	return s.bind(params, func(b *binder.Binder) (*plan.Statement, error) { return b.Statement(node) })
}

// optimize finishes a plan, and reports whether it suits any parameters.
func (s *Session) optimize(b bound, params []vector.Value) (*compiled, bool, error) {
	if b.denied != nil {
		return nil, false, b.denied
	}
	settled, err := s.checkShards(b.unchecked)
	if err != nil {
		return nil, false, err
	}
	b.fleeting = b.fleeting || !settled
	c := &compiled{bound: b, generation: s.generation, serializable: s.values.Isolation == settings.Serializable}
	statistics := &statistics{session: s, relations: b.relations}
	generic, err := optimizer.Optimize(b.Statement, optimizer.Config{Rewrites: s.engine.extensions.Rewrites, Trace: b.trace, Config: pass.Config{
		Catalog: b.relations.Catalog, Relations: b.relations, Statistics: statistics, Settings: s.values, Session: s, Params: params,
		Pushdown: func(server *catalog.Server) plan.Pushdown {
			return cmp.Or[fdw.Wrapper](s.Wrapper(server.Wrapper), fdw.Inert(server.Wrapper)).Pushdown(s.ctx, s.remote(b.relations))
		},
	}})
	c.sizes = statistics.sizes
	if err == nil {
		c.footprint = fdw.FootprintOf(b.Root)
	}
	return c, generic, err
}

// compile binds and optimizes a statement for one run.
func (s *Session) compile(params binder.Params, bind func(*binder.Binder) (*plan.Statement, error)) (*compiled, error) {
	b, err := s.bind(params, bind)
	if err != nil {
		return nil, err
	}
	c, _, err := s.optimize(b, nil)
	return c, err
}

func (s *Session) current(c *compiled) bool {
	return c != nil && c.relations == s.relations() && c.generation == s.generation && c.role == s.role() && !c.fleeting &&
		c.serializable == (s.values.Isolation == settings.Serializable) && !slices.ContainsFunc(c.sizes, tableSize.outdated)
}

var errResultChanged = &pgerr.Error{
	Severity: pgerr.SeverityError, Code: pgerr.FeatureNotSupported,
	Message: "cached plan must not change result type", Routine: "RevalidateCachedQuery",
}

// planFor returns a plan for running a statement now, with its tables locked.
func (s *Session) planFor(st *statement, values []vector.Value) (*compiled, error) {
	c := st.generic
	if c == nil {
		c = st.variants.find(values)
	}
	if s.current(c) {
		if err := s.lockAll(c.locks); err != nil || c.relations == s.relations() {
			return c, err
		}
	}
	params := binder.Params{
		Types:       st.paramTypes,
		Text:        st.source,
		Literals:    st.literals,
		LiftsLimits: st.liftsLimits,
		Variables:   st.variables,
	}
	st.generic = nil
	if st.custom {
		params.Values = values
	}
	b, err := s.bind(params, func(b *binder.Binder) (*plan.Statement, error) {
		if st.unchecked {
			b.Resolver.Role = 0
		}
		return b.Statement(st.Node)
	})
	if err != nil {
		return nil, err
	}
	sameColumn := func(a, b plan.Output) bool { return a.Name == b.Name && a.Type.Is(b.Type) && a.Type.Mod == b.Type.Mod }
	if st.promised && !slices.EqualFunc(st.columns, b.Output, sameColumn) {
		return nil, errResultChanged
	}
	c, generic, err := s.optimize(b, values)
	if err == nil {
		c.source = st
	}
	switch {
	case err != nil || st.custom:
	case generic && len(c.Assumptions) > 0:
		st.variants.add(s, c)
	case generic:
		st.generic = c
	default:
		st.custom, st.variants = true, planVariants{}
		return s.planFor(st, values)
	}
	return c, err
}

// newRun returns what operators work with, but for a snapshot.
func (s *Session) newRun(relations *binder.Relations) operator.Run {
	return operator.Run{
		Host: s, Store: s.engine.store, Relations: relations, Settings: s.values, Workers: s.engine.workers,
		NewAllocator: s.engine.extensions.Allocators[s.values.PageAllocator],
		Remote:       s.remote(relations),
	}
}

func (s *Session) remote(relations *binder.Relations) *fdw.Statement {
	return &fdw.Statement{Txn: s.tx.Txn, Settings: s.values, Catalog: relations.Catalog, User: s.userName(relations), Began: s.tx.Mark()}
}

// execution is a plan's run, from its snapshot to its end.
type execution struct {
	plan *compiled
	*exec.Tree
	// reusable is set if the tree can serve the plan's next run. self is then what the plan keeps of it.
	reusable bool
	self     weak.Pointer[exec.Tree]
	// watch is set if it may have to be run again.
	watch *txn.ChangeWatch
}

// start takes the snapshot for a run of a plan whose tables are locked. The caller opens and ends it.
func (s *Session) start(c *compiled, params []vector.Value, tree *exec.Tree) (execution, error) {
	return s.startBorrowing(c, params, tree, false)
}

// startBorrowing is start for a statement that may borrow the snapshots of the one which has called its routine.
func (s *Session) startBorrowing(c *compiled, params []vector.Value, tree *exec.Tree, borrows bool) (execution, error) {
	if err := s.refuseIfReadOnly(c.Writes); err != nil {
		return execution{}, err
	}
	if c.changesForeign {
		if err := s.readCursorsAhead(); err != nil {
			return execution{}, err
		}
	}
	if err := s.revealCallersWrites(c); err != nil {
		return execution{}, err
	}
	x := execution{plan: c, Tree: tree, reusable: tree == nil}
	if x.reusable {
		x.self, c.tree = c.tree, weak.Pointer[exec.Tree]{}
		if x.Tree = x.self.Value(); x.Tree == nil {
			x.Tree = exec.Build(c.Statement, s.newRun(c.relations), s, false)
			x.self = weak.Make(x.Tree)
		}
	}
	s.tx.usedTemporary = s.tx.usedTemporary || c.temporary
	x.Run.Remote, x.Run.Params, x.Writes.Cascade = s.remote(c.relations), params, nil
	x.Run.Remote.Footprint = c.footprint
	var err error
	if lent := s.serversToLend(&c.footprint); borrows {
		err = s.borrowSnapshots(&x)
	} else if c.footprint.Scans > 0 || lent != nil {
		err = s.takeSnapshots(&x, lent)
	} else {
		x.Run.Snapshot = s.snapshot()
		x.Run.Remote.Command = x.Run.Snapshot.Command()
	}
	if err != nil {
		return execution{}, err
	}
	return x, nil
}

// end may be called again.
func (x *execution) end() {
	if x.Tree == nil {
		return
	}
	x.Close()
	x.Run.Remote.End()
	if x.watch != nil {
		x.watch.End()
	}
	x.Run.Snapshot.Release()
	if x.reusable {
		x.plan.tree = x.self
	}
	x.Tree = nil
}

// finish runs a started plan to its end, and then the checks and actions that it has queued. It returns the count for its tag.
func (s *Session) finish(x *execution, consume func(*vector.Batch) error) (count int64, err error) {
	outer := s.routines.calling
	defer func() {
		x.end()
		s.routines.calling = outer
	}()
	if x.watch != nil {
		count, err = s.drainWatched(x, consume)
	} else {
		count, err = s.drain(x, consume)
	}
	x.end()
	if err == nil {
		s.routines.calling = outer
		err = s.fireEvents(false)
	}
	if err == nil && x.plan.Writes != "" {
		err = s.tx.CheckSerializable()
	}
	return count, err
}

func (s *Session) drain(x *execution, consume func(*vector.Batch) error) (count int64, err error) {
	s.routines.calling = runningPlan{x.plan, x.Run.Snapshot, x.Tree}
	if err = x.Open(s.ctx); err == nil {
		err = operator.Drain(x.Tree, func(b *vector.Batch) error {
			count += int64(b.Len())
			return consume(b)
		})
	}
	if x.plan.Write != nil {
		count = x.Writes.Written
	}
	return count, err
}

// run runs a plan whose tables are locked.
func (s *Session) run(c *compiled, params []vector.Value, consume func(*vector.Batch) error) (int64, error) {
	x, err := s.start(c, params, nil)
	if err != nil {
		return 0, err
	}
	return s.finish(&x, consume)
}

func discard(*vector.Batch) error { return nil }

func commandTag(command string, count int64) string {
	if command == "INSERT" {
		command = "INSERT 0"
	}
	return command + " " + strconv.FormatInt(count, 10)
}
