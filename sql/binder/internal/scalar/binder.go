package scalar

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/coerce"
	"github.com/tributarydb/tributary/sql/binder/internal/resolve"
	"github.com/tributarydb/tributary/sql/binder/internal/routine"
	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/binder/internal/trace"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

// Binder binds the expressions of one statement.
type Binder struct {
	// GuardsStrict has Inline take a strict function whose body is not, under a test of its arguments.
	GuardsStrict bool

	Names      *resolve.Names
	Vars       *scope.Vars
	Trace      *trace.Trace
	Coercer    *coerce.Coercer
	Routines   routine.Binder
	Aggregates Aggregates
	Subqueries Subqueries
	// Inlines is set where a function's body may stand for its call.
	Inlines bool

	// inlining lists the functions that are being inlined, and inlined counts all so far.
	inlining []types.OID
	inlined  int
	// nodes counts the expressions bound. depth counts those around the one in hand, and betweens the BETWEENs among them.
	nodes, depth, betweens int
	// stored is the table whose column n is meant by $n, in a stored expression.
	stored *scope.Source
}

// Aggregates binds the calls that read many rows of the query around them.
type Aggregates interface {
	// Call binds the call of an aggregate or of a window function.
	Call(n *pg.FuncCall, s *scope.Scope) (*expr.Expr, error)
	// Grouping binds GROUPING(...).
	Grouping(n *pg.GroupingFunc, s *scope.Scope) (*expr.Expr, error)
}

// Subqueries binds the queries within expressions.
type Subqueries interface {
	// SubLink binds EXISTS, ANY, ALL, ARRAY or a scalar subquery.
	SubLink(link *pg.SubLink, s *scope.Scope) (*expr.Expr, error)
	// CompareRow binds "(a, b) op (SELECT ...)".
	CompareRow(operator string, left *pg.Node, link *pg.SubLink, s *scope.Scope) (*expr.Expr, error)
}

// New returns a binder that refuses aggregates and subqueries, until it is given the means to bind them. t may be nil.
func New(names *resolve.Names, format *types.Format, t *trace.Trace) *Binder {
	if names.Resolver.Catalog != nil {
		names.SetLocale(names.Resolver.Locale().Locale)
	}
	coercer := &coerce.Coercer{Names: names, Format: format, Trace: t, Load: Load}
	b := &Binder{
		Names: names, Vars: &scope.Vars{Complete: names.WithDefault}, Trace: t, Coercer: coercer, Routines: routine.Binder{Names: names, Coercer: coercer},
		Aggregates: noQuery{}, Subqueries: noQuery{},
	}
	coercer.CallRoutine = b.callRoutine
	return b
}

// standalone returns a binder that depends on no catalog and no setting.
func standalone() *Binder {
	return New(resolve.New(&catalog.Resolver{}, nil), &types.Format{}, nil)
}

// noQuery stands in for the query around an expression that has none, such as the body of a function that may be inlined.
type noQuery struct{}

var errNeedsQuery = pgerr.Unsupported("an aggregate, a window function or a subquery outside a query")

func (noQuery) Call(*pg.FuncCall, *scope.Scope) (*expr.Expr, error) { return nil, errNeedsQuery }
func (noQuery) Grouping(*pg.GroupingFunc, *scope.Scope) (*expr.Expr, error) {
	return nil, errNeedsQuery
}
func (noQuery) SubLink(*pg.SubLink, *scope.Scope) (*expr.Expr, error) { return nil, errNeedsQuery }
func (noQuery) CompareRow(string, *pg.Node, *pg.SubLink, *scope.Scope) (*expr.Expr, error) {
	return nil, errNeedsQuery
}
