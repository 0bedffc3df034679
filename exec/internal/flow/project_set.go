package flow

import (
	"context"
	"slices"

	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// projectSet joins each input row to the rows of set-returning calls, which run side by side.
type projectSet struct {
	operator.Unary
	ctx        context.Context
	calls      []setCall
	ordinality *vector.Vector // nil if not wanted
	batchSize  int

	in      *vector.Batch
	pending []int32 // input rows, of which the first is being expanded if started is set
	started bool
	yielded int64 // for that row
	from    []int32
	out     *vector.Batch
}

type setCall struct {
	args   *eval.List
	strict bool
	source builtin.RowSource
	out    []*vector.Vector
	values []vector.Value
	done   bool
	held   operator.Holding
}

// oneRow is a plain value as a set of one.
type oneRow struct{ left []vector.Value }

func (o *oneRow) Start(args []vector.Value) error {
	o.left = args
	return nil
}

func (o *oneRow) Next(out []*vector.Vector, _ int) (int, error) {
	n := len(o.left)
	if n > 0 {
		out[0].Append(o.left[0])
	}
	o.left = nil
	return n, nil
}

// NewProjectSet returns the operator of a ProjectSet.
func NewProjectSet(b operator.Builder, n *plan.ProjectSet) operator.Operator {
	layout := n.Input.Columns()
	p := &projectSet{Unary: b.Input(n, n.Input), batchSize: b.Run.Settings.BatchSize, out: vector.NewBatch(expr.Kinds(n.Columns()))}
	compiler, out := b.Over(layout), p.out.Cols[len(layout):]
	for _, call := range n.Calls {
		c, args := setCall{source: &oneRow{}, held: b.Holding(), out: out[:len(call.Vars)]}, []*expr.Expr{call.Call}
		if f := call.Call.Func; call.Call.Op == expr.Call && f.Table != nil {
			c.source = f.Table.New(compiler.Site(call.Call))
			c.strict = !f.CalledOnNull
			args = call.Call.Args
		}
		c.args, out = compiler.CompileList(args), out[len(call.Vars):]
		p.calls = append(p.calls, c)
	}
	if len(out) > 0 {
		p.ordinality = out[0]
	}
	return p
}

func (p *projectSet) Open(ctx context.Context) error {
	p.ctx, p.pending, p.started = ctx, nil, false
	return p.Input.Open(ctx)
}

func (p *projectSet) Close() {
	p.Input.Close()
	for i := range p.calls {
		p.calls[i].held.Release()
		if closer, ok := p.calls[i].source.(builtin.Closer); ok {
			closer.Close()
		}
	}
}

func (p *projectSet) Next() (_ *vector.Batch, err error) {
	p.out.Reset(0)
	for p.from = p.from[:0]; len(p.from) < p.batchSize && (len(p.pending) > 0 || len(p.from) == 0); {
		if len(p.pending) == 0 {
			if p.in, err = p.Input.Next(); err != nil {
				return nil, err
			}
			p.pending = p.in.Rows
		}
		if err = operator.Stopped(p.ctx); err == nil && !p.started {
			err = p.start(p.pending[0])
		}
		if err == nil {
			err = p.expand()
		}
		if err != nil {
			return nil, err
		}
	}
	for c, col := range p.in.Cols {
		p.out.Cols[c].Gather(col, p.from)
	}
	p.out.Rows = vector.All(len(p.from))
	return p.out, nil
}

func (p *projectSet) start(row int32) error {
	p.started, p.yielded = true, 0
	for i := range p.calls {
		c := &p.calls[i]
		args, err := c.args.Eval(p.in.Cols, vector.Only(row))
		if err != nil {
			return err
		}
		c.values = c.values[:0]
		for _, arg := range args {
			c.values = append(c.values, arg.Value(row))
		}
		if c.done = c.strict && slices.ContainsFunc(c.values, func(v vector.Value) bool { return v.Null }); !c.done {
			err := c.source.Start(c.values)
			if holder, ok := c.source.(builtin.Holder); ok && err == nil {
				err = c.held.Set(holder.Size())
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// expand adds rows for the input row in hand, until the batch is full or every call has ended.
func (p *projectSet) expand() error {
	filled := len(p.from)
	for i := range p.calls {
		c := &p.calls[i]
		for !c.done && c.out[0].Len() < p.batchSize {
			n, err := c.source.Next(c.out, p.batchSize-c.out[0].Len())
			if err != nil {
				return err
			}
			c.done = n == 0
		}
		filled = max(filled, c.out[0].Len())
	}
	for _, c := range p.calls {
		for _, out := range c.out {
			for out.Len() < filled {
				out.Append(vector.Null)
			}
		}
	}
	for len(p.from) < filled {
		p.from = append(p.from, p.pending[0])
		p.yielded = p.yielded + 1
		if p.ordinality != nil {
			p.ordinality.Append(vector.IntValue(p.yielded))
		}
	}
	if filled < p.batchSize {
		p.pending, p.started = p.pending[1:], false
	}
	return nil
}
