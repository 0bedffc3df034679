package exec

import (
	"context"
	"slices"
	"time"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/explain"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// foreignScan yields what another server computes. It blocks while it waits; an Append makes it asynchronous.
type foreignScan struct {
	run  *Run
	node *plan.ForeignScan
	scan fdw.Scan
	args *eval.List
	out  *vector.Batch
	open bool
	// early is set while it has been started, but not yet opened by its reader.
	early bool
	epoch uint64 // of the last run that started it
}

func (b builder) foreignScan(n *plan.ForeignScan) Operator {
	f := &foreignScan{
		run: b.run, node: n, scan: b.run.Host.Wrapper(n.Server.Wrapper).NewScan(n),
		args: b.over(nil).CompileList(n.Args), out: vector.NewBatch(expr.Kinds(n.Vars)),
	}
	if metered, ok := f.scan.(fdw.Metered); ok && b.run.Measures != nil {
		metered.Meter(func(bytes int, wait time.Duration) {
			b.run.Measures.update(n, func(a *explain.Actual) { a.RemoteBytes, a.RemoteWait = a.RemoteBytes+int64(bytes), a.RemoteWait+wait })
		})
	}
	b.run.foreignScans = append(b.run.foreignScans, f)
	return f
}

func (f *foreignScan) Open(ctx context.Context) error {
	if f.early {
		f.early = false
		return nil
	}
	args, err := f.args.Values(nil)
	if err == nil {
		err = f.scan.Open(ctx, f.run.Remote, args)
	}
	f.open, f.epoch = err == nil, f.run.epoch
	return err
}

func (f *foreignScan) Next() (*vector.Batch, error) {
	return f.out, f.scan.Next(f.out, min(f.run.Settings.BatchSize, f.run.Settings.FetchSize))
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

// startScansOf starts the scans of a server that have yet to start, ahead of a write that cannot wait for them.
// One that cannot start now will say why if it is ever read.
func (r *Run) startScansOf(server types.OID) {
	if !r.Remote.SharesConnections {
		return
	}
	for _, f := range r.foreignScans {
		if f.node.Server.OID == server && f.epoch != r.epoch &&
			!slices.ContainsFunc(f.node.Args, func(e *expr.Expr) bool { return e.HasOp(expr.Outer) || e.HasOp(expr.Subquery) }) {
			f.early = f.Open(r.ctx) == nil
		}
	}
}
