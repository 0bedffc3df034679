package eval

import (
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func negate(out *vector.Vector, args []*vector.Vector, rows []int32) error {
	for _, i := range rows {
		out.Words[i] = args[0].Words[i] ^ 1
	}
	return nil
}

// logic computes AND and OR. A row leaves as soon as one argument decides it.
func (c Compiler) logic(e *expr.Expr) Evaluator {
	args := c.CompileList(e.Args)
	out := vector.New(vector.Int)
	decisive := vector.BoolWord(e.Op == expr.Or)
	var open []int32
	return func(cols []*vector.Vector, rows []int32) (*vector.Vector, error) {
		out.Fill(vector.IntValue(decisive^1), vector.Extent(rows))
		for _, arg := range args.evaluators {
			v, err := arg(cols, rows)
			if err != nil {
				return nil, err
			}
			open = open[:0]
			for _, i := range rows {
				if v.IsNull(i) {
					out.SetNull(i)
				} else if v.Words[i] == decisive {
					out.Set(i, vector.IntValue(decisive))
					continue
				}
				open = append(open, i)
			}
			if rows = open; len(rows) == 0 {
				break
			}
		}
		return out, nil
	}
}

// truthOf computes a condition that is never NULL.
func (c Compiler) truthOf(e *expr.Expr) Evaluator {
	holds, out := c.Predicate(e), vector.New(vector.Int)
	return func(cols []*vector.Vector, rows []int32) (*vector.Vector, error) {
		kept, err := holds(cols, rows)
		out.Fill(vector.BoolValue(false), vector.Extent(rows))
		for _, i := range kept {
			out.Words[i] = 1
		}
		return out, err
	}
}

func (c Compiler) caseWhen(e *expr.Expr) Evaluator {
	var tests []Predicate
	var results []Evaluator
	for args := e.Args; len(args) > 1; args = args[2:] {
		tests, results = append(tests, c.Predicate(args[0])), append(results, c.Compile(args[1]))
	}
	tests, results = append(tests, c.Predicate(nil)), append(results, c.Compile(e.Args[len(e.Args)-1]))
	out := vector.New(e.Type.Kind)
	var open []int32
	return func(cols []*vector.Vector, rows []int32) (*vector.Vector, error) {
		out.Reset(vector.Extent(rows))
		for k := 0; len(rows) > 0; k++ {
			taken, err := tests[k](cols, rows)
			if err != nil {
				return nil, err
			} else if len(taken) == 0 {
				continue
			}
			v, err := results[k](cols, taken)
			if err != nil {
				return nil, err
			}
			out.CopyRows(v, taken)
			open = vector.Without(open[:0], rows, taken)
			rows = open
		}
		return out, nil
	}
}

func (c Compiler) caseOf(e *expr.Expr) Evaluator {
	subject := c.Compile(e.Args[0])
	c.subject = new(*vector.Vector)
	body := c.Compile(e.Args[1])
	return func(cols []*vector.Vector, rows []int32) (_ *vector.Vector, err error) {
		if *c.subject, err = subject(cols, rows); err != nil {
			return nil, err
		}
		return body(cols, rows)
	}
}

func (c Compiler) coalesce(e *expr.Expr) Evaluator {
	args, out := c.CompileList(e.Args), vector.New(e.Type.Kind)
	var open []int32
	return func(cols []*vector.Vector, rows []int32) (*vector.Vector, error) {
		out.Reset(vector.Extent(rows))
		for k, arg := range args.evaluators {
			v, err := arg(cols, rows)
			if err != nil || k == 0 && !v.HasNulls() {
				return v, err
			}
			out.CopyRows(v, rows)
			open = open[:0]
			for _, i := range rows {
				if v.IsNull(i) {
					open = append(open, i)
				}
			}
			if rows = open; len(rows) == 0 {
				break
			}
		}
		return out, nil
	}
}

// operator returns the kernel of the boolean operator by which e compares values of two types.
func (c Compiler) operator(e *expr.Expr, left, right types.Type) builtin.Kernel {
	return strictly(e.Func.Impl(&builtin.Site{Args: builtin.Types{left, right}, Result: types.Bool, Session: c.Session}))
}

// nullAware computes NULLIF and IS NOT DISTINCT FROM.
func (c Compiler) nullAware(e *expr.Expr) Evaluator {
	value := expr.InnerValue(e.Args[0].Type)
	left := value.Expr()
	if len(e.Inner) > 0 {
		left = e.Inner[0]
	}
	convert, compared := c.Over([]expr.Var{value}).Compile(left), make([]*vector.Vector, 2)
	compare, equal := c.operator(e, left.Type, e.Args[1].Type), vector.New(vector.Int)
	return c.apply(e, false, func(out *vector.Vector, args []*vector.Vector, rows []int32) (err error) {
		equal.Reset(out.Len())
		compared[1] = args[1]
		if compared[0], err = convert(args, rows); err != nil {
			return err
		}
		if err := compare(equal, compared, rows); err != nil {
			return err
		}
		for _, i := range rows {
			switch same := equal.Value(i).True(); {
			case e.Op == expr.NotDistinct:
				out.Words[i] = vector.BoolWord(same || args[0].IsNull(i) && args[1].IsNull(i))
			case same:
				out.SetNull(i)
			default:
				out.Set(i, args[0].Value(i))
			}
		}
		return nil
	})
}

func (c Compiler) extreme(e *expr.Expr) Evaluator {
	order, better := e.Type.Order(), -1
	if e.Op == expr.Greatest {
		better = 1
	}
	return c.apply(e, false, func(out *vector.Vector, args []*vector.Vector, rows []int32) error {
		for _, i := range rows {
			best := vector.Null
			for _, arg := range args {
				if v := arg.Value(i); !v.Null && (best.Null || order.Compare(v, best) == better) {
					best = v
				}
			}
			out.Set(i, best)
		}
		return nil
	})
}
