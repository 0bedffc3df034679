package scan

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/explain"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

// foreignScan yields what another server computes. It blocks while it waits; an Append makes it asynchronous.
type foreignScan struct {
	run  *operator.Run
	node *plan.ForeignScan
	// scan is the one that is open: whole, or one that lacks some arguments, whose errors explain knows.
	scan, whole fdw.Scan
	explain     func(error) error
	args        []eval.Evaluator
	out         *vector.Batch
	open        bool
	// early is set while it has been started, but not yet opened by its reader.
	early bool
	epoch uint64 // of the last run that started it
	// compiler makes what few runs need.
	compiler func([]expr.Var) eval.Compiler
}

// ForeignScans is all the operators of a statement that read other servers.
type ForeignScans struct {
	run *operator.Run
	all []*foreignScan
}

// NewForeignScans returns an empty set.
func NewForeignScans(run *operator.Run) *ForeignScans { return &ForeignScans{run: run} }

// End closes those that were started early, and never read.
func (s *ForeignScans) End() {
	for _, scan := range s.all {
		scan.end()
	}
}

// New returns the operator of a ForeignScan.
func (s *ForeignScans) New(b operator.Builder, n *plan.ForeignScan) operator.Operator {
	opener := b // even an asynchronous scan is opened by the session's goroutine
	opener.Env.Session = b.Run.Host
	f := &foreignScan{
		run: b.Run, node: n, whole: b.Run.Host.Wrapper(n.Server.Wrapper).NewScan(n), out: vector.NewBatch(expr.Kinds(n.Vars)), compiler: b.Over,
	}
	for _, arg := range n.Args {
		f.args = append(f.args, opener.Over(nil).Compile(arg))
	}
	if metered, ok := f.whole.(fdw.Metered); ok && b.Run.Measures != nil {
		metered.Meter(func(bytes int, wait time.Duration) {
			b.Run.Measures.Update(n, func(a *explain.Actual) {
				a.RemoteBytes, a.RemoteWait = a.RemoteBytes+int64(bytes), a.RemoteWait+wait
			})
		})
	}
	if counting, ok := f.whole.(fdw.Counting); ok {
		measures := b.Run.Measures
		counting.CountWith(func(label string, sum int64) { measures.Count(n, label, sum) })
	}
	s.all = append(s.all, f)
	return f
}

func (f *foreignScan) Open(ctx context.Context) error {
	if f.early {
		f.early = false
		return nil
	}
	args, err := f.computeArgs()
	if err == nil {
		err = f.scan.Open(ctx, f.run.Remote, args)
	}
	f.open, f.epoch = err == nil, f.run.Epoch
	return err
}

// computeArgs also chooses the scan. An error in data is put off until a row needs the value, as for a local table.
func (f *foreignScan) computeArgs() (args []vector.Value, err error) {
	f.scan, f.explain = f.whole, nil
	deferrer, defers := f.node.Remote.(plan.Deferrer)
	args = make([]vector.Value, len(f.args))
	var failures []error
	for i, arg := range f.args {
		if args[i], err = arg.Value(); err == nil {
			continue
		} else if !defers || !isAboutData(err) || f.node.Args[i].Volatile() {
			return nil, err
		} else if failures == nil {
			failures = make([]error, len(args))
		}
		failures[i] = err
	}
	if failures != nil {
		node := *f.node
		node.Remote, f.explain = deferrer.Deferring(failures)
		f.scan = f.run.Host.Wrapper(node.Server.Wrapper).NewScan(&node)
	}
	return args, nil
}

// isAboutData reports whether an error comes of the values at hand, or of a name among them, and not of the state of a transaction or a server.
func isAboutData(err error) bool {
	return slices.Contains([]pgerr.Code{"21", "22", "23", "3F", "42", "P0"}, pgerr.From(err).Code[:2])
}

func (f *foreignScan) Next() (*vector.Batch, error) {
	err := f.scan.Next(f.out, min(f.run.Settings.BatchSize, f.run.Settings.FetchSize))
	if overtaken := f.run.Remote.Overtaken; overtaken != nil && overtaken.Load() {
		err = fdw.ErrShardMoved
	} else if errors.Is(err, io.EOF) && f.node.Remote.Locks() && f.missedMove() {
		err = ErrMovedAway
	} else if err != nil && f.explain != nil {
		err = f.explain(err)
	}
	return f.out, err
}

var ErrMovedAway = pgerr.New(pgerr.SerializationFailure,
	"tuple to be locked was already moved to another partition due to concurrent update")

// missedMove reports whether a row that the scan was to lock has gone to another partition since the statement began.
func (f *foreignScan) missedMove() bool {
	moves := f.run.Remote.Moves.Moves()
	if len(moves) == 0 {
		return false
	}
	var filters []*expr.Expr
	skips := false
	return slices.ContainsFunc(plan.Nodes(f.node.Pushed), func(node plan.Node) bool {
		switch n := node.(type) {
		case *plan.LockRows:
			skips = n.Locks[0].Wait == plan.SkipLocked
		case *plan.Filter:
			filters = append(filters, n.Conditions...)
		case *plan.Scan:
			return !skips && slices.ContainsFunc(moves, func(move txn.Move) bool {
				return move.Table == uint32(n.Relation.OID) && f.wanted(n, slices.Concat(filters, n.Filter), move.Rows)
			})
		}
		return false
	})
}

// wanted reports whether any of some rows of a table, which are nil if unknown, may meet a scan's conditions.
func (f *foreignScan) wanted(scan *plan.Scan, conditions []*expr.Expr, rows *vector.Batch) bool {
	if rows == nil || len(rows.Cols) != len(scan.Relation.Columns) {
		return true
	}
	var vars []expr.Var
	var cols []*vector.Vector
	for i, position := range scan.Positions {
		if position >= 0 {
			vars = append(vars, scan.Vars[i])
			cols = append(cols, rows.Cols[position])
		}
	}
	conditions = slices.DeleteFunc(conditions, func(e *expr.Expr) bool {
		return e.Has(func(e *expr.Expr) bool {
			return e.Op == expr.Subquery || e.Op == expr.Column && expr.Position(vars, e.ID) < 0
		})
	})
	met, err := f.compiler(vars).Predicate(conditions...)(cols, slices.Clone(rows.Rows))
	return err != nil || len(met) > 0
}

func (f *foreignScan) Close() {
	if !f.early {
		f.end()
	}
}

func (f *foreignScan) end() {
	if f.open {
		f.open, f.early = false, false
		f.scan.Close()
	}
}

// StartAll starts the scans of a server that have yet to start, ahead of a write that cannot wait for them.
// One that cannot start now will say why if it is ever read.
func (s *ForeignScans) StartAll(server types.OID) {
	r := s.run
	if !r.Remote.SharesConnections {
		return
	}
	for _, f := range s.all {
		if f.node.Server.OID == server && f.epoch != r.Epoch && !slices.ContainsFunc(f.node.Args, s.knownLate) {
			f.early = f.Open(r.Ctx) == nil
		}
	}
}

// StartEvery is StartAll for each server.
func (s *ForeignScans) StartEvery() {
	started := map[types.OID]bool{}
	for _, f := range s.all {
		if server := f.node.Server.OID; !started[server] {
			started[server] = true
			s.StartAll(server)
		}
	}
}
