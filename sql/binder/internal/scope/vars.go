package scope

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/typing"
)

// Vars numbers the columns of one statement, and carries them into subqueries as outer values.
type Vars struct {
	plan.Names
	// Complete gives a type what the database adds to it: the default collation.
	Complete func(types.Type) types.Type
}

// New returns a new column.
func (vs *Vars) New(t types.Type, label plan.Label) expr.Var {
	return vs.Names.New(vs.Complete(t), label)
}

// Capture lists what a subplan needs from outside.
type Capture struct {
	Params []expr.Var
	Args   []*expr.Expr
}

// Captured returns the outer value that stands for e within a subplan.
func (vs *Vars) Captured(c *Capture, e *expr.Expr) *expr.Expr {
	i := slices.IndexFunc(c.Args, e.Equal)
	if i < 0 {
		i = len(c.Args)
		c.Params = append(c.Params, vs.For(e))
		c.Args = append(c.Args, e)
	}
	return c.Params[i].OuterExpr()
}

// DropUnused forgets the values that only an outer query's aggregate turned out to need.
func (c *Capture) DropUnused(node plan.Node) {
	for i := len(c.Params) - 1; i >= 0; i-- {
		if !plan.AnyExpr(node, func(e *expr.Expr) bool { return e.Op == expr.Outer && e.ID == c.Params[i].ID }) {
			c.Params, c.Args = slices.Delete(c.Params, i, i+1), slices.Delete(c.Args, i, i+1)
		}
	}
}

// Bring makes an expression of the scope owner usable in the scope s, which is within it.
func (vs *Vars) Bring(e *expr.Expr, owner, s *Scope) *expr.Expr {
	if s == owner {
		return e
	}
	if e.Op != expr.Column && e.Op != expr.Outer {
		return e.MapArgs(func(arg *expr.Expr) *expr.Expr { return vs.Bring(arg, owner, s) })
	}
	e = vs.Bring(e, owner, s.Parent)
	if s.Capture != nil {
		return vs.Captured(s.Capture, e)
	}
	return e
}

// NewColumn returns a column with a new ID.
func (vs *Vars) NewColumn(table, name string, t types.Type) Column {
	return Column{Output: plan.Output{Var: vs.New(t, plan.Label{Table: table, Name: name}), Name: name}}
}

// Presence returns a column that is NULL just where an outer join has made up a source's row.
func (vs *Vars) Presence(src *Source) *expr.Expr {
	if src.Rows != nil {
		return src.Rows.TableOID.Expr()
	}
	if src.present == nil {
		marked := plan.Extend(*src.Side)
		v := vs.New(types.Bool, plan.Label{Table: src.Name, Name: "*"})
		marked.Add(v, expr.NewBool(true))
		*src.Side, src.present = marked, v.Expr()
		for _, project := range src.Projects {
			project.Add(v, src.present)
		}
	}
	return src.present
}

// setVars makes the columns of a set-returning call in a select list.
func (vs *Vars) setVars(call *expr.Expr) (vars []expr.Var) {
	if len(call.Func.Table.Columns) < 2 {
		return []expr.Var{vs.For(call)}
	}
	for _, field := range call.Func.Table.Columns {
		t, _ := typing.ActualIn(call, field.Type) // the arguments have been resolved, so it is known
		vars = append(vars, vs.New(t, plan.Label{Name: field.Name}))
	}
	return vars
}
