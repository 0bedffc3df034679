package extend

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/tributarydb/tributary/server/testbed"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/optimizer/physical"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
)

// planner implements testbed.Planner for one pass of a rule.
type planner struct {
	values
	c     *pass.Context
	phase optimizer.Phase
	// columns has every one that the rule may have seen. A testbed.Column names only the outline of its type.
	columns map[expr.ColumnID]expr.Var
}

// mistake is the panic with which a planner abandons a rule that asks for nonsense.
type mistake string

func refuse(format string, args ...any) { panic(mistake(fmt.Sprintf(format, args...))) }

func (p *planner) expr(e *expr.Expr) testbed.Expr { return namerOf(p.c.Names).expr(e) }

func (p *planner) resolved(e *expr.Expr, err error) testbed.Expr {
	if err != nil {
		refuse("%s", pgerr.From(err).Message)
	}
	return p.expr(e)
}

func (p *planner) note(n plan.Node) {
	for _, v := range n.Columns() {
		p.columns[v.ID] = v
	}
}

// made checks a new node against its inputs.
func (p *planner) made(n plan.Node) testbed.Node {
	var given expr.Set
	for _, input := range plan.Inputs(n) {
		given = given.Union(plan.ColumnSet(input))
	}
	_, groups := n.(*plan.Aggregate)
	for _, e := range plan.Exprs(n) {
		if !expr.Columns(e).Within(given) {
			refuse("%s reads a column that the input of its %s lacks", p.expr(e), node{n, p.c}.Kind())
		} else if slices.ContainsFunc(e.Args, hasAggregate) || isAggregate(e) && !groups {
			refuse("%s has an aggregate where only Group can", p.expr(e))
		}
	}
	p.note(n)
	return node{n, p.c}
}

func isAggregate(e *expr.Expr) bool { return e.Op == expr.Call && e.Func.Aggregate != nil }

func hasAggregate(e *expr.Expr) bool { return e.Has(isAggregate) }

func typeNamed(name string) types.Type {
	t, ok := types.ByName(name)
	if !ok || t.Category == types.CategoryPseudo {
		refuse(`there is no type %q; use a name such as "int8", "float8" or "text"`, name)
	}
	return t
}

func (p *planner) truths(conditions []testbed.Expr) []*expr.Expr {
	return convert(conditions, func(e testbed.Expr) *expr.Expr {
		if !treeOf(e).Type.Is(types.Bool) {
			refuse("%s is not a condition", e)
		}
		return treeOf(e)
	})
}

func (p *planner) Ref(c testbed.Column) testbed.Expr {
	v, known := p.columns[expr.ColumnID(c.ID)]
	if !known {
		refuse("the plan has no column %d", c.ID)
	}
	return p.expr(v.Expr())
}

func (p *planner) Const(typeName, text string) testbed.Expr {
	t := typeNamed(typeName)
	value, err := t.ParseText([]byte(text), &p.c.Settings.Format)
	return p.resolved(expr.NewConst(value.Clone(), t), err)
}

func (p *planner) Call(name string, given ...testbed.Expr) testbed.Expr {
	args := convert(given, treeOf)
	switch {
	case name == "AND":
		return p.expr(expr.Join(expr.And, p.truths(given)...))
	case name == "OR":
		return p.expr(expr.Join(expr.Or, p.truths(given)...))
	case name == "NOT" && len(args) == 1:
		return p.expr(expr.NewNot(p.truths(given)[0]))
	case name == "IS NULL" && len(args) == 1:
		return p.expr(expr.New(expr.IsNull, types.Bool, args...))
	case name == "IS NOT NULL" && len(args) == 1:
		return p.expr(expr.New(expr.IsNotNull, types.Bool, args...))
	case name == "COALESCE" && len(args) > 0 && !slices.ContainsFunc(args, func(arg *expr.Expr) bool { return !arg.Type.Is(args[0].Type) }):
		return p.expr(expr.New(expr.Coalesce, args[0].Type.Plain(), args...))
	case !strings.ContainsFunc(name, unicode.IsLetter):
		return p.resolved(binder.Operator(name, args...))
	}
	call, err := binder.Call(name, args...)
	if err == nil && call.Op == expr.Call && (call.Func.Table != nil || call.Func.Window != nil) {
		refuse("%s is a window function, or returns a set", name)
	}
	return p.resolved(call, err)
}

func (p *planner) Cast(e testbed.Expr, typeName string) testbed.Expr {
	if e.Type() == typeName {
		return e
	}
	return p.resolved(binder.Cast(treeOf(e), typeNamed(typeName)))
}

func (p *planner) Replace(e testbed.Expr, with func(testbed.Expr) testbed.Expr) testbed.Expr {
	return p.expr(treeOf(e).Replace(func(part *expr.Expr) *expr.Expr {
		other := treeOf(with(p.expr(part)))
		if other != nil && !other.Type.Is(part.Type) {
			refuse("%s has another type than the %s that it replaces", p.expr(other), p.expr(part))
		}
		return other
	}))
}

func (p *planner) Filter(input testbed.Node, conditions ...testbed.Expr) testbed.Node {
	if len(conditions) == 0 {
		return input
	}
	return p.made(&plan.Filter{Input: planOf(input), Conditions: expr.Conjuncts(p.truths(conditions)...)})
}

// varsFor names some values. The first that only reads a column is that column.
func (p *planner) varsFor(values []*expr.Expr) (vars []expr.Var) {
	for _, e := range values {
		if e.Op == expr.Column && expr.Position(vars, e.ID) < 0 {
			vars = append(vars, e.Var())
		} else {
			vars = append(vars, p.c.Names.For(e))
		}
	}
	return vars
}

func (p *planner) Project(input testbed.Node, values ...testbed.Expr) testbed.Node {
	exprs := convert(values, treeOf)
	return p.made(&plan.Project{Input: planOf(input), Vars: p.varsFor(exprs), Exprs: exprs})
}

func (p *planner) comparable(e testbed.Expr) *expr.Expr {
	if treeOf(e).Type.Order() == nil || isAggregate(treeOf(e)) {
		refuse("%s cannot be a key", e)
	}
	return treeOf(e)
}

func (p *planner) Group(input testbed.Node, keys, aggregates []testbed.Expr) testbed.Node {
	n := &plan.Aggregate{Input: planOf(input), Keys: convert(keys, p.comparable)}
	n.KeyVars = p.varsFor(n.Keys)
	for _, e := range aggregates {
		call := treeOf(e)
		if !isAggregate(call) || call.Func.Aggregate.WithinGroup {
			refuse("%s is not a plain aggregate", e)
		}
		n.Calls = append(n.Calls, plan.AggregateCall{Var: p.c.Names.For(call), Call: call})
	}
	return p.made(n)
}

func (p *planner) Join(joinType string, left, right testbed.Node, conditions ...testbed.Expr) testbed.Node {
	n := &plan.Join{Left: planOf(left), Right: planOf(right), On: expr.Conjuncts(p.truths(conditions)...)}
	for ; n.Kind.String() != joinType; n.Kind++ {
		if n.Kind == plan.RightAnti {
			refuse("there is no join type %q", joinType)
		}
	}
	if plan.ColumnSet(n.Left).Meets(plan.ColumnSet(n.Right)) {
		refuse("both sides of a join have the same column; Copy one")
	} else if p.made(n); p.phase < optimizer.AfterMethods {
		return node{n, p.c}
	}
	// Choosing a method may exchange the sides.
	columns := n.Columns()
	physical.ChooseJoinMethods(p.c, n)
	if slices.EqualFunc(columns, n.Columns(), func(a, b expr.Var) bool { return a.ID == b.ID }) {
		return node{n, p.c}
	}
	return node{&plan.Project{Input: n, Vars: columns, Exprs: expr.Exprs(columns)}, p.c}
}

func (p *planner) Sort(input testbed.Node, keys ...testbed.Key) testbed.Node {
	for _, key := range keys {
		p.comparable(key.Expr)
	}
	if len(keys) == 0 {
		return input
	}
	return p.made(&plan.Sort{Input: planOf(input), Keys: convert(keys, sortKeyOf)})
}

func (p *planner) Limit(input testbed.Node, count, offset testbed.Expr) testbed.Node {
	for _, e := range []testbed.Expr{count, offset} {
		if e != nil && (e.Type() != types.Int8.Name || len(e.Columns()) > 0) {
			refuse("%s cannot bound a limit, which takes an int8 that reads no column", e)
		}
	}
	return p.made(&plan.Limit{Input: planOf(input), Count: treeOf(count), Offset: treeOf(offset)})
}

// yielding returns a node with the given columns: by ID if it has them all, and otherwise by position.
func yielding(n plan.Node, vars []expr.Var) plan.Node {
	if expr.SetOf(vars).Within(plan.ColumnSet(n)) {
		return n
	}
	return renamed(n, vars)
}

func renamed(n plan.Node, vars []expr.Var) plan.Node {
	own := n.Columns()
	if !slices.EqualFunc(own, vars, func(a, b expr.Var) bool { return a.Type.Is(b.Type) }) {
		spell := func(vars []expr.Var) []string { return convert(vars, func(v expr.Var) string { return v.Type.Name }) }
		refuse("a node has columns of the types %v, where %v are wanted", spell(own), spell(vars))
	}
	return &plan.Project{Input: n, Vars: slices.Clone(vars), Exprs: expr.Exprs(own)}
}

func (p *planner) Append(inputs ...testbed.Node) testbed.Node {
	if len(inputs) == 0 {
		refuse("an Append needs an input")
	}
	n := &plan.Append{Vars: slices.Clone(planOf(inputs[0]).Columns())}
	for _, input := range inputs {
		n.Inputs = append(n.Inputs, renamed(planOf(input), n.Vars))
	}
	return p.made(n)
}

func (p *planner) WithInputs(like testbed.Node, inputs ...testbed.Node) testbed.Node {
	if len(inputs) != len(like.Inputs()) {
		refuse("a %s has %d inputs, and not %d", like.Kind(), len(like.Inputs()), len(inputs))
	} else if len(inputs) == 0 {
		return like
	}
	var copied plan.Node
	switch n := planOf(like).(type) {
	case *plan.Join: // its method may rely on its inputs
		return p.Join(like.JoinType(), inputs[0], inputs[1], convert(n.Conditions(), p.expr)...)
	case *plan.Append:
		return p.made(&plan.Append{Vars: n.Vars, Inputs: convert(inputs, func(input testbed.Node) plan.Node { return yielding(planOf(input), n.Vars) })})
	case *plan.Aggregate:
		group := plan.Shallow(n)
		group.Keys, group.Calls, copied = slices.Clone(n.Keys), slices.Clone(n.Calls), group
	default:
		copied = plan.Copy(n)
	}
	plan.MapInputs(copied, func(plan.Node) plan.Node { return planOf(inputs[0]) })
	return p.made(copied)
}

func (p *planner) Copy(n testbed.Node) testbed.Node {
	if p.phase >= optimizer.AfterMethods {
		refuse("a tree cannot be copied once its methods are chosen")
	}
	copied := plan.NewCloner(p.c.Names).Node(planOf(n))
	for _, part := range plan.Nodes(copied) {
		p.note(part)
	}
	return node{copied, p.c}
}
