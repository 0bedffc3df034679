package sorting

import (
	"context"

	"github.com/tributarydb/tributary/exec/internal/keyed"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// parts is the input of a parallel Sort. Workers trade their rows by the keys that only group them,
// and it yields those of the part that this worker last claimed.
type parts struct {
	operator.Unary
	ctx     context.Context
	shuffle *operator.Shuffle
	keys    *eval.List
	probe   *keyed.Probe
	kinds   []vector.Kind
	workMem int64

	dealing bool
	claimed operator.Operator
}

func newParts(b operator.Builder, n *plan.Sort, input operator.Operator) *parts {
	keys := plan.KeyExprs(n.Keys[:n.Grouping])
	return &parts{
		Unary:   operator.Unary{Input: input},
		shuffle: operator.Shared(b, n, true, func() *operator.Shuffle { return &operator.Shuffle{File: b.SpillFile(n)} }),
		keys:    b.Over(n.Columns()).CompileList(keys), probe: keyed.NewProbe(expr.Types(keys)), kinds: expr.Kinds(n.Columns()), workMem: b.Run.WorkMem(),
	}
}

func (p *parts) Open(ctx context.Context) error {
	// It enters before its input opens, since a join that is open may be left with rows that no other worker has.
	if p.ctx, p.dealing = ctx, p.shuffle.Enter(); !p.dealing {
		return nil
	}
	return p.Input.Open(ctx)
}

// claim moves on to another part, or returns io.EOF.
func (p *parts) claim() (err error) {
	if p.dealing {
		p.dealing, err = false, p.shuffle.Deal(p.Input, p.kinds, p.workMem, p.probe, p.keys)
	}
	if err == nil {
		_, p.claimed, err = p.shuffle.Claim(p.ctx)
	}
	if err != nil {
		return err
	}
	return p.claimed.Open(p.ctx)
}

func (p *parts) Next() (*vector.Batch, error) { return p.claimed.Next() }

func (p *parts) Close() {
	p.Input.Close()
	p.claimed = nil
}
