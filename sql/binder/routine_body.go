package binder

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/typing"
)

// Arguments are the Variables of a function written in SQL.
type Arguments struct {
	Routine *catalog.Routine
	// Types are those of a call's arguments.
	Types []types.Type
	// Statement is the number, from 0, of the one that is being bound.
	Statement int
}

// Named implements Variables.
func (a Arguments) Named(parts []string) (Variable, int) {
	params := a.Routine.Arguments()
	find := func(name string) int {
		return slices.IndexFunc(params, func(p catalog.Parameter) bool { return p.IsInput() && p.Name == name && name != "" })
	}
	if len(parts) > 1 && parts[0] == cmp.Or(a.Routine.BoundAs, a.Routine.Name) && find(parts[1]) >= 0 {
		return Variable{find(parts[1]), a.Types[find(parts[1])]}, 2
	}
	if i := find(parts[0]); i >= 0 && (len(parts) == 1 || a.Types[i].IsRow()) {
		return Variable{i, a.Types[i]}, 1
	}
	return Variable{}, 0
}

// Numbered implements Variables.
func (a Arguments) Numbered(n int) (Variable, bool) {
	for i, p := range a.Routine.Arguments() {
		if !p.IsInput() {
			continue
		}
		if n--; n == 0 {
			return Variable{i, a.Types[i]}, true
		}
	}
	return Variable{}, false
}

// Table implements Variables.
func (Arguments) Table(string) (int, bool) { return 0, false }

// Precedence implements Variables.
func (Arguments) Precedence() Precedence { return ColumnWins }

// enterBody gives a statement of a standard body the names that it was created with.
func (b *Binder) enterBody() {
	if args, ok := b.Params.Variables.(Arguments); ok && args.Routine.Standard && b.view == nil {
		b.view = playBack(&args.Routine.Bound[args.Statement])
		b.view.variables = args
	}
}

// DefineStatement binds a statement of a new standard body, given as its Arguments, and returns what to store.
func (b *Binder) DefineStatement(node *pg.Node) (*plan.Statement, *catalog.ViewQuery, error) {
	b.view = &viewNames{recording: true, variables: b.Params.Variables}
	statement, err := b.Statement(node)
	return statement, b.view.query(""), err
}

// Body parses a routine written in SQL, to be run.
func Body(r *catalog.Routine) ([]parser.Statement, error) {
	statements, err := ParseBody(r)
	if err == nil && r.Standard && len(r.Bound) != len(statements) {
		return nil, pgerr.New(pgerr.InvalidFunctionDefinition, `the body of %s "%s" names objects that have been renamed`, r.Kind, r.Name).
			WithHint("Define it again with CREATE OR REPLACE.")
	}
	return statements, err
}

// ParseBody parses a routine written in SQL. A RETURN becomes a SELECT.
func ParseBody(r *catalog.Routine) ([]parser.Statement, error) {
	if !r.Standard {
		return parser.Parse(r.Body)
	}
	parsed, err := parser.Parse("CREATE FUNCTION f() " + r.Body)
	if err != nil {
		return nil, err
	}
	nodes := []*pg.Node{parsed[0].Node.GetCreateFunctionStmt().SqlBody}
	if list := nodes[0].GetList(); list != nil {
		nodes = list.Items[0].GetList().GetItems()
	}
	statements := make([]parser.Statement, len(nodes))
	for i, node := range nodes {
		if value := node.GetReturnStmt().GetReturnval(); value != nil {
			query := &pg.SelectStmt{Op: pg.SetOperation_SETOP_NONE, TargetList: []*pg.Node{pg.MakeResTargetNodeWithVal(value, -1)}}
			node = &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: query}}
		}
		statements[i].Node = node
	}
	return statements, nil
}

// inline returns the body of the function that a call is of in place of the call, if it is one SQL expression
// that computes the same. Otherwise it returns the call.
func (b *Binder) inline(call *expr.Expr) *expr.Expr {
	const maxInlined = 200
	r := catalog.Get[*catalog.Routine](b.Resolver.Catalog, call.Func.Routine)
	if r == nil || r.Language != catalog.LanguageSQL || r.ReturnsSet || r.SecurityDefiner || r.Settings != nil || len(r.Outputs()) > 0 ||
		call.Type.IsRow() || call.Type.Is(types.Void) || slices.Contains(b.inlining, r.OID) || b.inlined >= maxInlined {
		return call
	}
	statements, err := Body(r)
	if err != nil || len(statements) != 1 || b.Resolver.Check(r, catalog.Execute) != nil {
		return call
	}
	inner := &Binder{
		Resolver:  b.Resolver,
		Relations: b.Relations,
		Format:    b.Format,
		Added:     b.Added,
		inlining:  append(slices.Clip(b.inlining), r.OID),
		inlined:   b.inlined + 1,
	}
	inner.Params.Variables = Arguments{Routine: r, Types: expr.Types(call.Args)}
	body := inner.Simple(statements[0].Node)
	b.inlined = inner.inlined
	if body == nil || inner.Fleeting || !typing.Castable(body.Type, call.Type, builtin.Assignment) {
		return call
	}
	body, err = inner.coerce(body, call.Type, builtin.Assignment)
	if err != nil || body.Volatility() > volatilityOf(r) || !substitutable(body, call.Args, r.Strict) {
		return call
	}
	b.Called = append(b.Called, inner.Called...)
	body = body.Replace(func(e *expr.Expr) *expr.Expr {
		if e.Op == expr.Param {
			return call.Args[e.Index]
		}
		return nil
	})
	if !body.Type.Same(call.Type) {
		return expr.New(expr.Relabel, call.Type, body)
	}
	return body
}

// substitutable reports whether a body may read a call's arguments in place of its parameters.
func substitutable(body *expr.Expr, args []*expr.Expr, strict bool) bool {
	uses, passesNull := make([]int, len(args)), true
	body.Walk(func(e *expr.Expr) {
		switch e.Op {
		case expr.Param:
			uses[e.Index]++
		case expr.Const, expr.Relabel, expr.ViaText, expr.Fit, expr.Not, expr.Field:
		default:
			passesNull = passesNull && e.Op == expr.Call && !e.Func.CalledOnNull
		}
	})
	for i, arg := range args {
		const cheap = 10
		size := 0
		arg.Walk(func(*expr.Expr) { size++ })
		if uses[i] == 0 && strict || arg.Volatile() || arg.HasOp(expr.Subject) ||
			uses[i] > 1 && (size > cheap || arg.CallsRoutine() || arg.HasOp(expr.Subquery)) {
			return false
		}
	}
	return passesNull || !strict
}

// Inlined inlines the functions that a stored expression calls. As no setting may matter, their bodies
// find names in their own schema, and then in public.
func (rs *Relations) Inlined(e *expr.Expr) *expr.Expr {
	if e = e.MapArgs(rs.Inlined); e.Op != expr.Call || e.Func.Routine == 0 || rs.Catalog.Object(e.Func.Routine) == nil {
		return e
	}
	schema := rs.Catalog.Object(rs.Catalog.Object(e.Func.Routine).Head().Scope).Head()
	names := catalog.Resolver{Catalog: rs.Catalog, Database: schema.Scope, SearchPath: []string{schema.Name, "public"}}
	return (&Binder{Resolver: names, Format: &types.Format{}}).inline(e)
}
