// Package pass has what all the optimizer's passes share: the names of the rules, and the Context that they work in.
// It is not offered as API.
package pass

import (
	"cmp"
	"context"
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/estimate"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/vector"
)

// Config is what the optimizer knows of the server.
type Config struct {
	Catalog    *catalog.Catalog
	Relations  plan.Relations
	Statistics estimate.Statistics
	Settings   *settings.Values
	// Session serves the immutable functions that are computed ahead of time.
	Session  builtin.Session
	Pushdown func(*catalog.Server) plan.Pushdown
	// HasWrappers is set if the program has added any.
	HasWrappers bool
	// Estimate, if not nil, has the last word on the rows of each node.
	Estimate func(c *Context, node plan.Node, guess float64) float64
	// Params, if not nil, are the values of the parameters. What the plan takes from them is in its Assumptions.
	Params []vector.Value
	// LookUp finds a global key for those values.
	LookUp func(*plan.KeyLookup) (vector.Value, error)
}

// Context is the planning of one statement.
type Context struct {
	Config
	*estimate.Estimator
	Statement *plan.Statement
	Names     *plan.Names
	// Query is the one at hand: the statement's own, or one of its subqueries.
	Query Query

	// PushFilters is that pass, for the rules that it uses in its turn.
	PushFilters Func
	// Unnested is set when a subquery has become a join, whose conditions and own subqueries have yet to be seen to.
	Unnested bool
	// Reshaped is set by an outside rule that has added nodes.
	Reshaped bool

	err error
}

// Query says how the rows of a tree are used.
type Query struct {
	// Needed has the columns that are read.
	Needed expr.Set
	// Once says that it runs once for the statement, and to its end, and so may start workers.
	Once bool
}

// NewContext starts on a statement.
func NewContext(statement *plan.Statement, config Config) *Context {
	c := &Context{Config: config, Statement: statement, Names: statement.Names}
	c.Estimator = estimate.New(config.Statistics, config.Session, c.Large)
	c.ParamValues = config.Params
	if config.Estimate != nil {
		c.Correct = func(node plan.Node, guess float64) float64 { return config.Estimate(c, node, guess) }
	}
	return c
}

// Enabled reports whether a rule may be used.
func (c *Context) Enabled(rule Rule) bool {
	return !slices.Contains(c.Settings.DisabledRules, string(rule))
}

// Fail notes an error, which may be nil. The first fails the statement, and the pass under way carries on harmlessly.
func (c *Context) Fail(err error) { c.err = cmp.Or(c.err, err) }

// Err returns that error.
func (c *Context) Err() error { return c.err }

// Stopped reports whether the statement has failed or been cancelled. A pass may then return any node, as no other will run.
func (c *Context) Stopped() bool {
	if ctx := c.Session.Context(); ctx.Err() != nil {
		c.Fail(context.Cause(ctx))
	}
	return c.err != nil
}

// Large reports whether so many rows repay the setting up of workers, or of anything else that makes each row cheaper.
func (c *Context) Large(rows float64) bool {
	const bytesPerRow = 16
	return rows*bytesPerRow >= float64(c.Settings.MinParallelTableScanSize)
}

// manyToFetch is how many rows repay more work on another server, or another round trip, that would leave few of them to fetch.
var manyToFetch = threshold.Of[float64](2000, 2)

// ReadsServers is props.ReadsServers for a tree whose partitioned tables have yet to be replaced by their partitions.
func (c *Context) ReadsServers(node plan.Node) bool {
	return plan.Any(node, func(node plan.Node) bool {
		scan, ok := node.(*plan.Scan)
		_, sent := node.(*plan.ForeignScan)
		return sent || ok && slices.ContainsFunc(c.Catalog.Family(scan.Relation.Table), (*catalog.Table).IsRemote)
	})
}

// WorthReducing reports whether a node has so many rows that they are better grouped or filtered early: far fewer do if they must travel.
func (c *Context) WorthReducing(node plan.Node) bool {
	rows := c.Rows(node)
	return c.Large(rows) || rows >= manyToFetch && plan.Any(node, func(node plan.Node) bool {
		scan, isScan := node.(*plan.Scan)
		_, isRemote := node.(*plan.ForeignScan)
		return isRemote || isScan && (scan.IsForeign() || scan.Relation.IsDistributed())
	})
}

// Func is a pass. It may change the tree in place, and returns one with the same rows and at least the needed columns.
type Func func(c *Context, root plan.Node) plan.Node

// EachNode makes a pass of a rule for one node. The rule is shown every node, inputs first, but none in subqueries.
func EachNode(rule Func) Func {
	var pass Func
	pass = func(c *Context, node plan.Node) plan.Node {
		plan.MapInputs(node, func(input plan.Node) plan.Node { return pass(c, input) })
		if c.Stopped() {
			return node
		}
		return rule(c, node)
	}
	return pass
}
