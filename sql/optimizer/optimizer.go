// Package optimizer turns what a statement computes into how. It changes the tree in place,
// by rules that each have a name and can be switched off with disabled_rules. No rule changes an answer.
// It is not offered as API.
package optimizer

import (
	"context"
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/sql/vector"
)

// Config is what the optimizer knows of the server.
type Config struct {
	Catalog    *catalog.Catalog
	Relations  plan.Relations
	Statistics Statistics
	Settings   *settings.Values
	// Session serves the immutable functions that are computed ahead of time.
	Session  builtin.Session
	Pushdown func(*catalog.Server) plan.Pushdown
	// Params, if not nil, are the values of the parameters. What the plan takes from them is in its Assumptions.
	Params   []vector.Value
	Rewrites []Rewrite
}

// Rule names one thing that the optimizer may do.
type Rule string

// The rules.
const (
	FoldConstants    Rule = "fold_constants"
	FactorOr         Rule = "factor_or"
	Decorrelate      Rule = "decorrelate"
	PushFilters      Rule = "push_filters"
	NarrowOuterJoins Rule = "narrow_outer_joins"
	ExcludeChildren  Rule = "exclude_children"
	ReorderJoins     Rule = "reorder_joins"
	BoundSorts       Rule = "bound_sorts"
	UseIndexOrder    Rule = "use_index_order"
	OrderFilters     Rule = "order_filters"
	PushKeyFilters   Rule = "push_key_filters"
	SplitDistinct    Rule = "split_distinct"
	MergeSorted      Rule = "merge_sorted"
)

// Rules lists every rule.
var Rules = []Rule{
	FoldConstants, FactorOr, Decorrelate, PushFilters, NarrowOuterJoins, ExcludeChildren, ReorderJoins,
	BoundSorts, UseIndexOrder, OrderFilters, PushKeyFilters, SplitDistinct, MergeSorted,
	PushRemoteFilter, PushRemoteWork, PushRemoteAggregate, PushRemoteDistinct, PushRemoteSort, PushRemoteLimit,
	PushRemoteJoin, PushRemoteKeys, PushRemoteLocks, PushRemoteWrite,
}

// Rewrite is a rule from outside this package. It is shown every node, inputs first, once methods have been
// chosen and before workers are added. It returns the node, or another with the same rows and columns.
type Rewrite struct {
	Name  string
	Apply func(node plan.Node, statement *plan.Statement) plan.Node
}

// RuleNames lists what disabled_rules may have.
func RuleNames(rewrites []Rewrite) (names []string) {
	for _, rule := range Rules {
		names = append(names, string(rule))
	}
	for _, rewrite := range rewrites {
		names = append(names, rewrite.Name)
	}
	return names
}

type optimizer struct {
	Config
	statement *plan.Statement
	names     *plan.Names
	origins   map[expr.ColumnID]origin
	withs     map[*plan.CTE]*plan.With
	// sampled remembers what sampledShare found, or 0 if nothing.
	sampled map[*expr.Expr]float64
	// uses counts the places where each subquery stands. One that has several cannot be taken apart for any of them.
	uses map[*plan.Subquery]int
	// sensitive is set once a choice would have been better made with the values of the parameters.
	sensitive   bool
	assumptions []plan.Assumption
	// err is the first failure to read the catalog or to plan a remote scan. The passes carry on, harmlessly.
	err error
}

// Optimize completes a statement's plan. It reports whether the plan suits any values of its parameters.
func Optimize(statement *plan.Statement, config Config) (generic bool, err error) {
	o := &optimizer{
		Config:    config,
		statement: statement,
		names:     statement.Names,
		origins:   map[expr.ColumnID]origin{},
		withs:     map[*plan.CTE]*plan.With{},
		uses:      map[*plan.Subquery]int{},
		sampled:   map[*expr.Expr]float64{},
	}
	statement.Estimate = o.rows
	var needed expr.Set
	for _, output := range statement.Output {
		needed.Add(output.ID)
	}
	root := o.simplifyAll(statement.Root)
	statement.ChangesSession = plan.ChangesSession(root)
	statement.Root = o.optimize(root, needed, true)
	statement.Assumptions = o.assumptions
	return !o.sensitive, o.err
}

func (o *optimizer) enabled(rule Rule) bool {
	return !slices.Contains(o.Settings.DisabledRules, string(rule))
}

func (o *optimizer) fail(err error) {
	if o.err == nil {
		o.err = err
	}
}

// stopped reports whether the statement has been cancelled. A pass may then return any node, as no other will run.
func (o *optimizer) stopped() bool {
	ctx := o.Session.Context()
	if ctx.Err() == nil {
		return false
	}
	o.fail(context.Cause(ctx))
	return true
}

// optimize runs the passes over one query. once says that it runs once for the statement, and so may start workers.
func (o *optimizer) optimize(node plan.Node, needed expr.Set, once bool) plan.Node {
	whole := func(pass func() plan.Node) {
		if !o.stopped() {
			node = pass()
		}
	}
	eachNode := func(rewrite func(plan.Node) plan.Node) {
		node = upward(node, func(node plan.Node) plan.Node {
			if o.stopped() {
				return node
			}
			return rewrite(node)
		})
	}
	whole(func() plan.Node { return o.pushFilters(node, nil) })
	whole(func() plan.Node { return o.pruneColumns(node, needed) })
	eachNode(o.expandPartitions)
	whole(func() plan.Node { return o.planJoins(node) })
	eachNode(o.aggregatePartitions)
	eachNode(o.splitDistinct)
	eachNode(o.chooseAccess)
	whole(func() plan.Node { return o.pruneColumns(node, needed) })
	o.optimizeSubqueries(node, once)
	whole(func() plan.Node { return o.planRemote(node, once) })
	eachNode(o.mergeSorted)
	eachNode(o.orderFilter)
	eachNode(trimScan)
	for _, rewrite := range o.Rewrites {
		if o.enabled(Rule(rewrite.Name)) {
			eachNode(func(node plan.Node) plan.Node { return rewrite.Apply(node, o.statement) })
		}
	}
	eachNode(o.pushKeyFilters)
	if once {
		whole(func() plan.Node { return o.parallelize(node, false) })
	}
	eachNode(o.pruneAtRunTime)
	eachNode(o.markAsync)
	return node
}

func (o *optimizer) optimizeSubqueries(node plan.Node, once bool) {
	for _, s := range plan.Subqueries(node) {
		if s.Optimized {
			continue
		}
		s.Optimized = true
		needed := expr.Columns(s.Test)
		if s.Kind == plan.Scalar || s.Kind == plan.ArrayOfRows {
			needed.Add(s.Result.ID)
		}
		s.Input = o.optimize(s.Input, needed, once && !s.Correlated() && s.Kind != plan.Exists)
	}
	for _, input := range plan.Inputs(node) {
		o.optimizeSubqueries(input, once)
	}
}

// upward applies a rewrite to every node, inputs first.
func upward(node plan.Node, rewrite func(plan.Node) plan.Node) plan.Node {
	mapInputs(node, func(input plan.Node) plan.Node { return upward(input, rewrite) })
	return rewrite(node)
}

func mapInputs(node plan.Node, rewrite func(plan.Node) plan.Node) {
	node.Visit(plan.Visitor{Input: func(input *plan.Node) { *input = rewrite(*input) }})
}

func columnsOf(node plan.Node) expr.Set { return expr.SetOf(node.Columns()) }

// partitionBy splits a list into those that pass a test and the rest, each in a new slice.
func partitionBy[T any](list []T, test func(T) bool) (passed, rest []T) {
	for _, item := range list {
		if test(item) {
			passed = append(passed, item)
		} else {
			rest = append(rest, item)
		}
	}
	return passed, rest
}
