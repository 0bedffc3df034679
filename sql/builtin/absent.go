package builtin

import (
	"regexp"
	"slices"
	"strings"
)

// absentFamilies and absentNames cover the functions that PostgreSQL 16 documents and the table may lack.
var (
	absentFamilies = regexp.MustCompile(`^(pg_|has_\w+_privilege$|lo_|txid_|gin_|brin_|xml)|_to_xml`)
	absentNames    = strings.Fields(`
		abbrev aclcontains aclinsert aclremove amvalidate area bound_box center current_query
		datemultirange diagonal diameter height inet_client_addr inet_client_port
		inet_server_addr inet_server_port int4multirange int8multirange isclosed isopen isparallel isperp isvertical
		like line lseg
		makeaclitem multirange mxid_age nameconcatoid notlike npoints numeric_div_trunc numeric_exp numeric_inc
		numeric_ln numeric_log numeric_sqrt nummultirange pclose popen
		radius random_normal range_agg range_intersect_agg system_user textlen timeofday
		to_ascii tsmultirange tstzmultirange width xpath xpath_exists`)
)

// Absent reports whether a name is that of a function of PostgreSQL's which is not in the table.
func Absent(name string) bool {
	return Named(name) == nil && (absentFamilies.MatchString(name) || slices.Contains(absentNames, name))
}
