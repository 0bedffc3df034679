package optimizer

import (
	"github.com/tributarydb/tributary/sql/optimizer/distribute"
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
	// phase, unless 0, makes it the place of that phase's outside rules.
	phase Phase
}

func always(name pass.Rule, apply pass.Func, parts ...pass.Rule) step {
	return step{name: name, apply: apply, parts: parts}
}

func optional(name pass.Rule, apply pass.Func) step {
	return step{name: name, apply: apply, optional: true}
}

var each = pass.EachNode

// planSubqueries runs further passes, and so is the optimizer's own.
const planSubqueries pass.Rule = "plan_subqueries"

// passes run in this order over each query. To add a rule, write it in the package of its phase, name it in package pass,
// give it a row here, and add a file to testdata/plans.
var passes = []step{
	// Rewrite: what is computed.
	{phase: AfterBinding},
	always(pass.PushFilters, rewrite.PushFilters, pass.PushFilters, pass.NarrowOuterJoins),
	optional(pass.DeferProjections, each(rewrite.DeferProjections)),
	always("prune_columns", rewrite.PruneColumns, pass.RemoveJoins),
	always("route", distribute.Route, pass.RouteStatements, pass.RouteByGlobalKey),
	always("route_to_server", distribute.RouteToServer),
	optional(pass.PushLookups, distribute.PushLookups),
	optional(pass.SplitTotals, each(rewrite.SplitTotals)),
	optional(pass.PushLimits, each(pushLocalLimits)),
	optional(pass.Decorrelate, decorrelate),
	optional(pass.FilterAggregates, each(rewrite.FilterAggregates)),
	optional(pass.RemoveSorts, each(rewrite.RemoveSorts)),
	optional(pass.ShareGroupingSets, each(rewrite.ShareGroupingSets)),
	{phase: BeforeJoinOrder},

	// Distribute, and order joins: which partitions are read, and what meets what.
	optional(pass.InlineRemoteWith, distribute.InlineRemoteWith),
	optional(pass.SendLists, each(distribute.SendLists)),
	optional(pass.SeparateDistinct, each(distribute.SeparateDistinct)),
	optional(pass.SendReferenceKeys, each(distribute.FilterByReferenceKeys)),
	optional(pass.PushColocated, distribute.PushColocated),
	optional(pass.PushLimits, each(rewrite.PushLimits)),
	always("expand_partitions", each(distribute.ExpandPartitions), pass.ExcludeChildren, pass.MergeShards),
	{name: pass.ReorderJoins, optional: true}, // by the Config's search
	always("work_by_partition", each(distribute.WorkByPartition)),
	optional(pass.SplitDistinct, each(rewrite.SplitDistinct)),
	{phase: AfterJoinOrder},

	// Choose methods: how each node runs, and on which server.
	optional(pass.OrderFilters, each(physical.OrderFilters)),
	optional(pass.WalkIndexes, each(physical.WalkIndexes)),
	always("choose_join_methods", each(physical.ChooseJoinMethods)),
	always("choose_indexes", each(physical.ChooseIndexes), pass.BoundSorts, pass.UseIndexOrder),
	optional(pass.AggregateEarly, each(physical.AggregateEarly)),
	{phase: AfterMethods},
	always("narrow_outputs", rewrite.NarrowOutputs),
	{name: planSubqueries},
	always("push_to_servers", distribute.PushToServers,
		pass.PushRemoteFilter, pass.PushRemoteWork, pass.PushRemoteAggregate, pass.PushRemoteDistinct, pass.PushRemoteSort,
		pass.PushRemoteLimit, pass.PushRemoteWindow, pass.PushRemoteJoin, pass.PushRemoteKeys, pass.PushRemoteLocks, pass.PushRemoteWrite),
	always("offer_conditions", physical.OfferConditions),
	optional(pass.MergeSorted, each(distribute.MergeSorted)),
	{phase: AfterPushdown},
	optional(pass.FlattenSetFunctions, each(physical.FlattenSetFunctions)),
	always("trim_scans", each(physical.TrimScans)),
	{phase: Placing},
	optional(pass.PushKeyFilters, each(physical.PushRuntimeFilters)),
	optional(pass.PushSortCutoffs, each(physical.PushSortCutoffs)),
	optional(pass.BoundGroups, each(physical.BoundGroups)),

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
			root = rewrite.Tidy(c, root)
		}
	}
	return root
}

// pushLocalLimits leaves a query of other servers until they have been given the joins that they can make.
func pushLocalLimits(c *pass.Context, node plan.Node) plan.Node {
	if _, limits := node.(*plan.Limit); !limits || c.ReadsServers(node) {
		return node
	}
	return rewrite.PushLimits(c, node)
}
