package optimizer

import (
	"github.com/tributarydb/tributary/sql/optimizer/distribute"
	"github.com/tributarydb/tributary/sql/optimizer/joinorder"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/optimizer/physical"
	"github.com/tributarydb/tributary/sql/optimizer/rewrite"
	"github.com/tributarydb/tributary/sql/optimizer/unnest"
	"github.com/tributarydb/tributary/sql/plan"
)

// step is one row of the table of passes.
type step struct {
	// name is shown by EXPLAIN (RULES).
	name  pass.Rule
	apply pass.Func
	// optional lets disabled_rules skip the whole step. The others are needed for the plan to run, or switch off in parts.
	optional bool
	// parts are the rules that it heeds within.
	parts []pass.Rule
}

func always(name pass.Rule, apply pass.Func, parts ...pass.Rule) step {
	return step{name: name, apply: apply, parts: parts}
}

func optional(name pass.Rule, apply pass.Func) step {
	return step{name: name, apply: apply, optional: true}
}

var each = pass.EachNode

// These steps run further passes, and so are the optimizer's own.
const planSubqueries, applyExtensions pass.Rule = "plan_subqueries", "extensions"

// passes run in this order over each query. To add a rule, write it in the package of its phase, name it in package pass,
// give it a row here, and add a file to testdata/plans.
var passes = []step{
	// Rewrite: what is computed.
	always(pass.PushFilters, rewrite.PushFilters, pass.PushFilters, pass.NarrowOuterJoins),
	optional(pass.DeferProjections, each(rewrite.DeferProjections)),
	always("prune_columns", rewrite.PruneColumns, pass.RemoveJoins),
	always("route", distribute.Route, pass.RouteStatements, pass.RouteByGlobalKey),
	always("route_to_server", distribute.RouteToServer),
	optional(pass.Decorrelate, decorrelate),
	optional(pass.FilterAggregates, each(rewrite.FilterAggregates)),
	optional(pass.RemoveSorts, each(rewrite.RemoveSorts)),
	optional(pass.ShareGroupingSets, each(rewrite.ShareGroupingSets)),

	// Distribute, and order joins: which partitions are read, and what meets what.
	optional(pass.SendReferenceKeys, each(distribute.FilterByReferenceKeys)),
	optional(pass.PushColocated, distribute.PushColocated),
	always("expand_partitions", each(distribute.ExpandPartitions), pass.ExcludeChildren, pass.MergeShards),
	optional(pass.ReorderJoins, joinorder.Order),
	always("work_by_partition", each(distribute.WorkByPartition)),
	optional(pass.SplitDistinct, each(rewrite.SplitDistinct)),

	// Choose methods: how each node runs, and on which server.
	optional(pass.OrderFilters, each(physical.OrderFilters)),
	always("choose_join_methods", each(physical.ChooseJoinMethods)),
	always("choose_indexes", each(physical.ChooseIndexes), pass.BoundSorts, pass.UseIndexOrder),
	optional(pass.AggregateEarly, each(physical.AggregateEarly)),
	always("narrow_outputs", rewrite.NarrowOutputs),
	{name: planSubqueries},
	always("push_to_servers", distribute.PushToServers,
		pass.PushRemoteFilter, pass.PushRemoteWork, pass.PushRemoteAggregate, pass.PushRemoteDistinct, pass.PushRemoteSort,
		pass.PushRemoteLimit, pass.PushRemoteWindow, pass.PushRemoteJoin, pass.PushRemoteKeys, pass.PushRemoteLocks, pass.PushRemoteWrite),
	optional(pass.MergeSorted, each(distribute.MergeSorted)),
	always("trim_scans", each(physical.TrimScans)),
	{name: applyExtensions},
	optional(pass.PushKeyFilters, each(physical.PushRuntimeFilters)),

	// Add workers.
	always("add_workers", physical.AddWorkers),
	always("prune_at_run_time", each(distribute.PruneAtRunTime)),
	always("mark_async", each(physical.MarkAsync)),
}

// decorrelate unnests subqueries, and then the subqueries that were within those.
func decorrelate(c *pass.Context, root plan.Node) plan.Node {
	for again := true; again && !c.Stopped(); {
		c.Unnested = false
		root = unnest.Subqueries(c, root)
		if again = c.Unnested; again {
			root = rewrite.PushFilters(c, root)
			if c.Enabled(pass.DeferProjections) {
				root = pass.EachNode(rewrite.DeferProjections)(c, root)
			}
			root = rewrite.PruneColumns(c, root)
			c.Forget()
		}
	}
	return root
}
