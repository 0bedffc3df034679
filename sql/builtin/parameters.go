package builtin

import "strings"

const pathParameters = "target path vars={} silent=false"

// parameterNames has the functions whose arguments may be given by name. A default follows an equals sign.
var parameterNames = map[string]string{
	"make_date":                 "year month day",
	"make_time":                 "hour min sec",
	"make_timestamp":            "year month mday hour min sec",
	"make_timestamptz":          "year month mday hour min sec timezone",
	"make_interval":             "years=0 months=0 weeks=0 days=0 hours=0 mins=0 secs=0",
	"parse_ident":               "str strict=true",
	"random_normal":             "mean=0 stddev=1",
	"jsonb_set":                 "jsonb_in path replacement create_if_missing=true",
	"jsonb_set_lax":             "jsonb_in path replacement create_if_missing=true null_value_treatment=use_json_null",
	"jsonb_insert":              "jsonb_in path replacement insert_after=false",
	"jsonb_path_exists":         pathParameters,
	"jsonb_path_match":          pathParameters,
	"jsonb_path_query":          pathParameters,
	"jsonb_path_query_array":    pathParameters,
	"jsonb_path_query_first":    pathParameters,
	"uuid_generate_v3":          "namespace name",
	"uuid_generate_v5":          "namespace name",
	"json_each":                 "from_json",
	"json_each_text":            "from_json",
	"json_array_elements":       "from_json",
	"json_array_elements_text":  "from_json",
	"jsonb_each":                "from_json",
	"jsonb_each_text":           "from_json",
	"jsonb_array_elements":      "from_json",
	"jsonb_array_elements_text": "from_json",

	"add_shard_server":                     "name url",
	"remove_shard_server":                  "name",
	"create_distributed_table":             "table_name distribution_column distribution_type=hash colocate_with=default shard_count",
	"create_reference_table":               "table_name",
	"undistribute_table":                   "table_name cascade_via_foreign_keys=false",
	"get_shard_id_for_distribution_column": "table_name distribution_value",
	"move_shard":                           "shard_id target_server shard_transfer_mode=auto",
	"move_partition":                       "partition_name target_server= target_schema=",
	"split_shard":                          "shard_id target_server= shard_transfer_mode=auto",
	"isolate_tenant_to_new_shard":          "table_name tenant_id cascade_option= shard_transfer_mode=auto",
	"drain_shard_server":                   "name shard_transfer_mode=auto",
	"rebalance_table_shards":               "relation=- threshold=0.1 max_shard_moves=1000000 excluded_shard_list={} shard_transfer_mode=auto drain_only=false",
	"get_rebalance_table_shards_plan":      "relation=- threshold=0.1 max_shard_moves=1000000 excluded_shard_list={} drain_only=false",
	"refresh_subscription_sequences":       "name",
	"create_cluster_restore_point":         "name directory",
	"pg_stat_statements":                   "showtext",
	"pg_stat_statements_reset":             "userid=0 dbid=0 queryid=0",
	"shard_server_of":                      "table_name distribution_value",
}

// Parameters lists the names of a function's parameters, each with "=" and the text of its default if it has one.
func Parameters(function string) []string {
	return strings.Fields(parameterNames[strings.TrimSuffix(function, "_tz")])
}
