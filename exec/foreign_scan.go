package exec

import (
	"context"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// foreignScan yields what another server computes. It blocks while it waits; an Append makes it asynchronous.
type foreignScan struct {
	run  *Run
	scan fdw.Scan
	args *eval.List
	open bool
	out  *vector.Batch
}

func (b builder) foreignScan(n *plan.ForeignScan) Operator {
	return &foreignScan{
		run: b.run, scan: b.run.Host.Wrapper(n.Server.Wrapper).NewScan(n),
		args: b.over(nil).CompileList(n.Args), out: vector.NewBatch(expr.Kinds(n.Vars)),
	}
}

func (f *foreignScan) Open(ctx context.Context) error {
	args, err := f.args.Values(nil)
	if err == nil {
		err = f.scan.Open(ctx, f.run.Remote, args)
	}
	f.open = err == nil
	return err
}

func (f *foreignScan) Next() (*vector.Batch, error) {
	return f.out, f.scan.Next(f.out, f.run.Settings.BatchSize)
}

func (f *foreignScan) Close() {
	if f.open {
		f.open = false
		f.scan.Close()
	}
}
