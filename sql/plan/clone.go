package plan

import (
	"fmt"
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
)

// Cloner copies trees that yield rows, and gives the copies columns of their own, so that both can stand in one plan.
// Subqueries and WITH queries are copied too. What a tree reads from outside keeps its name.
// It is for trees whose methods have yet to be chosen, and that neither write nor lock.
type Cloner struct {
	names   *Names
	columns map[expr.ColumnID]expr.ColumnID
	ctes    map[*CTE]*CTE
}

// NewCloner returns one that has copied nothing.
func NewCloner(names *Names) *Cloner {
	return &Cloner{names: names, columns: map[expr.ColumnID]expr.ColumnID{}, ctes: map[*CTE]*CTE{}}
}

// Var returns the copy of a column.
func (c *Cloner) Var(v expr.Var) expr.Var {
	if c.names == nil { // see Copy
		return v
	} else if v.ID != 0 && c.columns[v.ID] == 0 {
		c.columns[v.ID] = c.names.New(v.Type, c.names.Label(v.ID)).ID
	}
	return expr.Var{ID: c.columns[v.ID], Type: v.Type}
}

func (c *Cloner) vars(vars []expr.Var) []expr.Var {
	copies := make([]expr.Var, len(vars))
	for i, v := range vars {
		copies[i] = c.Var(v)
	}
	return copies
}

// Expr returns an expression that reads the copies of the columns that have been copied so far.
func (c *Cloner) Expr(e *expr.Expr) *expr.Expr {
	if e == nil {
		return nil
	}
	switch copied := *e.MapArgs(c.Expr); {
	case (e.Op == expr.Column || e.Op == expr.Outer) && c.columns[e.ID] != 0:
		copied.ID = c.columns[e.ID]
		return &copied
	case e.Op == expr.Subquery:
		copied.Plan = c.Subquery(e.Plan.(*Subquery))
		return &copied
	default:
		return &copied
	}
}

// Subquery copies one.
func (c *Cloner) Subquery(s *Subquery) *Subquery {
	copied := &Subquery{Kind: s.Kind, Params: c.vars(s.Params), ForEachRow: s.ForEachRow}
	copied.Input = c.Node(s.Input)
	copied.Result, copied.Test = c.Var(s.Result), c.Expr(s.Test)
	return copied
}

func (c *Cloner) define(cte *CTE) *CTE {
	if c.names == nil {
		return cte
	}
	c.ctes[cte] = &CTE{Name: cte.Name, Vars: c.vars(cte.Vars), Working: cte.Working}
	return c.ctes[cte]
}

// Node copies a tree.
func (c *Cloner) Node(node Node) Node {
	if n, ok := node.(*ForeignScan); ok { // it takes no outer values as yet, and its wrapper knows its columns by their places
		renamed := &Project{Input: n.Pushed, Vars: c.vars(n.Vars), Exprs: expr.Exprs(n.Vars)}
		return &ForeignScan{Server: n.Server, Pushed: renamed, Vars: renamed.Vars, Remote: n.Remote, Args: slices.Clone(n.Args)}
	}
	copied := c.shallow(node)
	MapInputs(copied, c.Node)
	MapExprs(copied, c.Expr)
	return copied
}

// Renamed copies a tree, and has it yield some of its columns under other names.
func (c *Cloner) Renamed(node Node, from, to []expr.Var) Node {
	return &Project{Input: c.Node(node), Vars: to, Exprs: expr.Exprs(c.vars(from))}
}

// shallow returns a node that shares no list with the original, and defines new columns.
func (c *Cloner) shallow(node Node) Node {
	switch n := node.(type) {
	case *Scan:
		return &Scan{Relation: n.Relation, Alias: n.Alias, Vars: c.vars(n.Vars), Positions: n.Positions,
			Filter: slices.Clone(n.Filter), Secured: n.Secured, Excludable: n.Excludable}
	case *Values:
		values := &Values{Vars: c.vars(n.Vars)}
		for _, row := range n.Rows {
			values.Rows = append(values.Rows, slices.Clone(row))
		}
		return values
	case *Filter:
		return &Filter{Input: n.Input, Conditions: slices.Clone(n.Conditions)}
	case *Project:
		return &Project{Input: n.Input, Vars: c.vars(n.Vars), Exprs: slices.Clone(n.Exprs)}
	case *ProjectSet:
		set := &ProjectSet{Input: n.Input, Ordinality: c.Var(n.Ordinality), Alias: n.Alias}
		for _, call := range n.Calls {
			set.Calls = append(set.Calls, SetCall{Call: call.Call, Vars: c.vars(call.Vars)})
		}
		return set
	case *Join:
		return &Join{Kind: n.Kind, Left: n.Left, Right: n.Right, On: slices.Clone(n.On), Params: c.vars(n.Params), Args: slices.Clone(n.Args),
			Speculative: n.Speculative}
	case *Aggregate:
		groups := &Aggregate{Input: n.Input, Keys: slices.Clone(n.Keys), KeyVars: c.vars(n.KeyVars), Phase: n.Phase}
		for _, call := range n.Calls {
			call.Var, call.State, call.Order = c.Var(call.Var), c.vars(call.State), slices.Clone(call.Order)
			groups.Calls = append(groups.Calls, call)
		}
		return groups
	case *Window:
		window := &Window{Input: n.Input, Partition: slices.Clone(n.Partition), Order: slices.Clone(n.Order)}
		for _, call := range n.Calls {
			call.Var = c.Var(call.Var)
			window.Calls = append(window.Calls, call)
		}
		return window
	case *Sort:
		return &Sort{Input: n.Input, Keys: slices.Clone(n.Keys), Grouping: n.Grouping}
	case *Unique:
		return &Unique{Input: n.Input, Keys: slices.Clone(n.Keys)}
	case *Limit:
		return &Limit{Input: n.Input, Count: n.Count, Offset: n.Offset, Ties: slices.Clone(n.Ties)}
	case *Append:
		return &Append{Inputs: slices.Clone(n.Inputs), Vars: c.vars(n.Vars)}
	case *With:
		with := &With{CTE: c.define(n.CTE), Query: n.Query, Input: n.Input, Materialized: n.Materialized}
		if with.CTE != n.CTE {
			with.CTE.Definition = with
		}
		return with
	case *RecursiveUnion:
		return &RecursiveUnion{Working: c.define(n.Working), Start: n.Start, Step: n.Step, Distinct: n.Distinct}
	case *CTEScan:
		scan := &CTEScan{CTE: n.CTE, Alias: n.Alias, Vars: c.vars(n.Vars)}
		if own := c.ctes[n.CTE]; own != nil {
			scan.CTE = own
		}
		return scan
	}
	panic(fmt.Sprintf("cannot copy a %T", node))
}

// Copy returns a node that shares no list with the original, and has the same inputs and columns. It takes what a Cloner does, and LockRows.
func Copy(node Node) Node {
	if n, ok := node.(*LockRows); ok {
		return &LockRows{Input: n.Input, Locks: slices.Clone(n.Locks), OnFetch: n.OnFetch}
	}
	return (&Cloner{}).shallow(node)
}

// Copy is CopyTree for a subquery.
func (s *Subquery) Copy() *Subquery {
	copied := *s
	copied.Input = CopyTree(s.Input)
	return &copied
}

// CopyTree returns a tree with the same columns, that shares no node with the original.
func CopyTree(node Node) Node {
	copied := Copy(node)
	MapInputs(copied, CopyTree)
	var copyExpr func(e *expr.Expr) *expr.Expr
	copyExpr = func(e *expr.Expr) *expr.Expr {
		return e.Replace(func(e *expr.Expr) *expr.Expr {
			if e.Op != expr.Subquery {
				return nil
			}
			own := *e.MapArgs(copyExpr)
			own.Plan = e.Plan.(*Subquery).Copy()
			return &own
		})
	}
	MapExprs(copied, copyExpr)
	return copied
}
