package subquery

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
	"github.com/tributarydb/tributary/sql/vector"
)

// subplan computes a subquery in an expression. It remembers its last answer; and the rows
// of an IN or ANY that do not depend on the outer row are read only once.
type subplan struct {
	mu     sync.Mutex
	run    *operator.Run
	node   *plan.Subquery
	input  operator.Operator
	params []vector.Value
	// spools are the WITH queries that it reads from outside. What it remembers lasts only as long as their rows.
	spools     []*operator.Spool
	version    uint64
	repeatable bool
	aside      bool // as its builder was
	known      bool
	answer     vector.Value

	result     int // column
	test       eval.Evaluator
	keepsRows  bool
	loaded     bool
	rows       []*vector.Batch
	held       operator.Holding
	member     eval.Evaluator // with candidate, the two sides of an IN
	candidate  eval.Evaluator
	members    *eval.ValueSet
	newMembers func() *eval.ValueSet
	tuples     *tupleSet // for an IN of several columns
}

// Subplans makes those of one statement. The zero value is ready.
type Subplans struct {
	// once has the subqueries that run once for the statement, wherever they stand.
	once map[*plan.Subquery]*subplan
}

// New returns the means of computing a subquery in an expression.
func (all *Subplans) New(b operator.Builder, e *expr.Expr) eval.Subplan {
	n := e.Plan.(*plan.Subquery)
	s := &subplan{run: b.Run, node: n, repeatable: len(n.Params) == 0 || !n.Effects().Has(expr.Volatile), keepsRows: !props.Correlated(n.Input, n.Params)}
	plan.Any(n.Input, func(node plan.Node) bool {
		if scan, ok := node.(*plan.CTEScan); ok && b.Ctes[scan.CTE] != nil {
			s.spools = append(s.spools, b.Ctes[scan.CTE])
		}
		return false
	})
	// Each partition, each worker and a recheck has its own copy of a condition. They share a subquery
	// whose answer is the same for all, or that must not run twice. No worker gets a volatile one.
	if len(n.Params) == 0 || s.keepsRows && n.Effects().Has(expr.Volatile) {
		if first := all.once[n]; first != nil && slices.Equal(first.spools, s.spools) {
			if first.aside || !b.IsAside() {
				return eval.Subplan{Compute: first.compute}
			}
			s = first // built again, now that a worker may be the one to compute it
		}
		if all.once == nil {
			all.once = map[*plan.Subquery]*subplan{}
		}
		all.once[n] = s
	}
	s.aside = b.IsAside()
	b.Env, s.params = b.Env.Declare(n.Params)
	b.MayStopEarly, b.IfStepwise = n.Kind == plan.Exists, false
	layout := n.Input.Columns()
	// Its own WITH queries are kept apart, since another copy of it may have built them too.
	b.Ctes = maps.Clone(b.Ctes)
	s.input, s.result, s.test = b.Build(n.Input), expr.Position(layout, n.Result.ID), b.Over(layout).Compile(n.Test)
	if test := n.Test; s.keepsRows && test != nil && test.Comparison() == builtin.Equal && test.Args[0].Fixed() && !test.Args[1].HasOp(expr.Outer) {
		s.candidate, s.member = b.Over(nil).Compile(test.Args[0]), b.Over(layout).Compile(test.Args[1])
		s.newMembers = func() *eval.ValueSet { return eval.NewValueSet(test.Args[1].Type) }
		if len(n.Params) == 1 && test.Args[0].Bare().Op == expr.Outer {
			return eval.Subplan{Compute: s.compute, Members: s.loadedMembers}
		}
	} else if s.keepsRows {
		s.tuples = newTupleSet(b, n.Test, layout)
	}
	return eval.Subplan{Compute: s.compute}
}

// forgetIfStale drops what was remembered from an earlier run.
func (s *subplan) forgetIfStale() {
	version := s.run.Epoch
	for _, spool := range s.spools {
		version += spool.Generation
	}
	if version != s.version {
		s.version, s.known, s.loaded = version, false, false
	}
}

func (s *subplan) loadedMembers() (_ *eval.ValueSet, err error) {
	s.forgetIfStale()
	if !s.loaded {
		err = s.load()
	}
	return s.members, err
}

func (s *subplan) compute(args []vector.Value) (_ vector.Value, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.forgetIfStale()
	if s.known && slices.EqualFunc(args, s.params, vector.Value.Identical) {
		return s.answer, nil
	}
	for i, arg := range args {
		s.params[i] = arg.Clone()
	}
	switch s.node.Kind {
	case plan.Scalar:
		s.answer, err = s.scalar()
	case plan.Exists:
		s.answer = vector.BoolValue(false)
		err = s.each(func(*vector.Batch) error { s.answer = vector.BoolValue(true); return io.EOF })
	case plan.AnyRow:
		s.answer, err = s.anyRow()
	case plan.ArrayOfRows:
		s.answer, err = s.array()
	}
	s.known = err == nil && s.repeatable
	return s.answer, err
}

// each runs the subquery. consume may return io.EOF to stop it.
func (s *subplan) each(consume func(*vector.Batch) error) error {
	if err := operator.RunAll(s.run.Host.Context(), s.input, consume); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

func (s *subplan) scalar() (vector.Value, error) {
	value, rows := vector.Null, 0
	err := s.each(func(b *vector.Batch) error {
		if rows += b.Len(); rows > 1 {
			return pgerr.New(pgerr.CardinalityViolation, "more than one row returned by a subquery used as an expression")
		}
		value = b.Cols[s.result].Value(b.Rows[0])
		if err := s.run.Host.Reserve(2 * int64(len(value.Bytes))); err != nil { // here, and in the expression's vector
			return err
		}
		value = value.Clone()
		return nil
	})
	return value, err
}

func (s *subplan) array() (vector.Value, error) {
	var values []vector.Value
	held := s.run.Host.Memory().Holding()
	defer held.Release()
	err := s.each(func(b *vector.Batch) error {
		if err := held.Add(vector.ValueBytes*int64(b.Len()) + vector.SizeOf(b.Cols[s.result:s.result+1], b.Rows)); err != nil {
			return err
		}
		for _, i := range b.Rows {
			values = append(values, b.Cols[s.result].Value(i).Clone())
		}
		return nil
	})
	if err != nil {
		return vector.Null, err
	}
	return eval.ArrayOf(values, s.node.Result.Type)
}

// load keeps nothing of a run that fails. Pruning ignores the error, and so the next reader must meet it too.
func (s *subplan) load() (err error) {
	defer func() { s.loaded = err == nil }()
	s.held.Release()
	s.rows = nil
	if s.member == nil {
		err := s.each(func(b *vector.Batch) error {
			err := s.run.HoldToEnd(&s.held, operator.CopySize(b))
			if err == nil {
				s.rows = append(s.rows, b.Clone())
			}
			return err
		})
		if err == nil && s.tuples != nil {
			err = cmp.Or(s.tuples.fill(s.rows), s.run.HoldToEnd(&s.held, s.tuples.table.Size()))
		}
		return err
	}
	s.members = s.newMembers()
	return s.each(func(b *vector.Batch) error {
		values, err := s.member(b.Cols, b.Rows)
		for i := 0; i < b.Len() && err == nil; i++ {
			s.members.Add(values.Value(b.Rows[i]))
		}
		return cmp.Or(err, s.run.HoldToEnd(&s.held, s.members.Size()-s.held.Size))
	})
}

func (s *subplan) anyRow() (answer vector.Value, err error) {
	if s.keepsRows && !s.loaded {
		if err := s.load(); err != nil {
			return answer, err
		}
	}
	if s.member != nil {
		v, err := s.candidate.Value()
		return s.members.Has(v), err
	}
	try := func(b *vector.Batch) error {
		results, err := s.test(b.Cols, b.Rows)
		for i := 0; i < b.Len() && err == nil; i++ {
			if v := results.Value(b.Rows[i]); v.True() {
				answer, err = v, io.EOF
			} else if v.Null {
				answer = v
			}
		}
		return err
	}
	if !s.keepsRows {
		err = s.each(try)
	}
	rows := s.rows
	if s.tuples != nil {
		rows, err = s.tuples.narrow(rows)
	}
	for i := 0; i < len(rows) && err == nil; i++ {
		err = cmp.Or(operator.Stopped(s.run.Host.Context()), try(rows[i]))
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return answer, err
}
