package builtin

import (
	"regexp"
	"slices"
	"strings"
)

// absentFamilies and absentNames cover the functions that PostgreSQL 16 documents and the table may lack.
var (
	absentFamilies = regexp.MustCompile(`^(pg_|has_\w+_privilege$|lo_|ts_|txid_|gin_|brin_|xml)|_to_xml`)
	absentNames    = strings.Fields(`
		abbrev aclcontains aclinsert aclremove amvalidate area array_sample array_shuffle array_to_tsvector bit_count bound_box broadcast
		cash_words cashlarger cashsmaller center col_description current_query currtid2 datemultirange daterange daterange_subdiff dexp diagonal
		diameter dlog1 dlog10 dround dtrunc family float4larger float4smaller float8larger float8smaller format_type get_current_ts_config
		getdatabaseencoding height host hostmask inet_client_addr inet_client_port inet_merge inet_same_family inet_server_addr inet_server_port
		int2larger int2smaller int4inc int4larger int4multirange int4range int4range_subdiff int4smaller int8dec int8dec_any int8inc int8inc_any
		int8larger int8multirange int8range int8range_subdiff int8smaller is_normalized isclosed isempty ishorizontal isopen isparallel isperp
		isvertical json_agg_strict json_object_agg_strict json_object_agg_unique json_object_agg_unique_strict json_to_tsvector jsonb_agg_strict
		jsonb_object_agg_strict jsonb_object_agg_unique jsonb_object_agg_unique_strict jsonb_set_lax jsonb_to_tsvector like line loread lower_inc
		lower_inf lowrite lseg macaddr8_set7bit makeaclitem multirange multirange_intersect_agg_transfn mxid_age nameconcatoid netmask
		network normalize notlike npoints numeric_div_trunc numeric_exp numeric_inc numeric_ln numeric_log numeric_sqrt nummultirange numnode
		numrange numrange_subdiff obj_description oidlarger oidsmaller oidvectortypes parse_ident pclose phraseto_tsquery plainto_tsquery
		plpgsql_call_handler plpgsql_validator point popen querytree radius random_normal range_agg range_intersect_agg range_intersect_agg_transfn
		range_merge row_security_active set_masklen setweight shobj_description slope strip system_user textlen tidlarger tidsmaller timeofday
		to_ascii to_tsquery to_tsvector tsmultirange tsquery_phrase tsrange tsrange_subdiff tstzmultirange tstzrange tstzrange_subdiff unistr
		upper_inc upper_inf websearch_to_tsquery width xpath xpath_exists`)
)

// Absent reports whether a name is that of a function of PostgreSQL's which is not in the table.
func Absent(name string) bool {
	return Named(name) == nil && (absentFamilies.MatchString(name) || slices.Contains(absentNames, name))
}
