package pass

// Rule names one thing that the optimizer may do, and that disabled_rules can switch off. None changes an answer.
type Rule string

// The rules. The table of passes in package optimizer says where each applies,
// but for the first two, which hold wherever an expression is simplified.
const (
	FoldConstants       Rule = "fold_constants"
	FactorOr            Rule = "factor_or"
	Decorrelate         Rule = "decorrelate"
	PushFilters         Rule = "push_filters"
	NarrowOuterJoins    Rule = "narrow_outer_joins"
	DeferProjections    Rule = "defer_projections"
	RemoveJoins         Rule = "remove_joins"
	PushLimits          Rule = "push_limits"
	SplitTotals         Rule = "split_totals"
	RemoveSorts         Rule = "remove_sorts"
	ShareGroupingSets   Rule = "share_grouping_sets"
	ExcludeChildren     Rule = "exclude_children"
	ReorderJoins        Rule = "reorder_joins"
	SplitDistinct       Rule = "split_distinct"
	FilterAggregates    Rule = "filter_aggregates"
	AggregateEarly      Rule = "aggregate_early"
	BoundSorts          Rule = "bound_sorts"
	UseIndexOrder       Rule = "use_index_order"
	WalkIndexes         Rule = "walk_indexes"
	FlattenSetFunctions Rule = "flatten_set_functions"
	OrderFilters        Rule = "order_filters"
	MergeSorted         Rule = "merge_sorted"
	PushKeyFilters      Rule = "push_key_filters"
	PushSortCutoffs     Rule = "push_sort_cutoffs"
	BoundGroups         Rule = "bound_groups"
)

// The rules that give work to other servers. Those that send more than a filter need PushRemoteWork too.
const (
	RouteStatements     Rule = "route_statements"
	RouteByGlobalKey    Rule = "route_by_global_key"
	PushColocated       Rule = "push_colocated"
	PushLookups         Rule = "push_lookups"
	InlineRemoteWith    Rule = "inline_remote_with"
	SendLists           Rule = "send_lists"
	SeparateDistinct    Rule = "separate_distinct"
	SendReferenceKeys   Rule = "send_reference_keys"
	MergeShards         Rule = "merge_shards"
	PushRemoteFilter    Rule = "push_remote_filter"
	PushRemoteWork      Rule = "push_remote_work"
	PushRemoteAggregate Rule = "push_remote_aggregate"
	PushRemoteDistinct  Rule = "push_remote_distinct"
	PushRemoteSort      Rule = "push_remote_sort"
	PushRemoteLimit     Rule = "push_remote_limit"
	PushRemoteWindow    Rule = "push_remote_window"
	PushRemoteJoin      Rule = "push_remote_join"
	PushRemoteKeys      Rule = "push_remote_keys"
	PushRemoteLocks     Rule = "push_remote_locks"
	PushRemoteWrite     Rule = "push_remote_write"
)
