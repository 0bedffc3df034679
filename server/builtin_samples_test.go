package server_test

// smallValues has, for each type, the text forms of ordinary values and of those at its edges.
var smallValues = map[string][]string{
	"bool":    {"t", "f"},
	"char":    {"a", "Z"},
	"int2":    {"0", "1", "-1", "2", "7", "32767", "-32768"},
	"int4":    {"0", "1", "-1", "2", "3", "7", "-5", "12", "100", "2147483647", "-2147483648"},
	"int8":    {"0", "1", "-1", "2", "7", "4000000000", "9223372036854775807", "-9223372036854775808"},
	"oid":     {"0", "1", "4294967295"},
	"float4":  {"0", "-0", "1", "-2.5", "0.1", "3e38", "1e-38", "NaN", "Infinity", "-Infinity"},
	"float8":  {"0", "-0", "1", "-2.5", "0.5", "0.1", "90", "1e308", "1e-308", "NaN", "Infinity", "-Infinity"},
	"numeric": {"0", "1", "-1", "2.50", "-0.125", "7", "1000000", "123456789012345678901234567890.123", "0.000001", "NaN", "Infinity", "-Infinity"},
	"text": {
		"", "a", "abc", " a,b,,C ", "é€😀x", "a%_", `a\b"'`, "(b|c)+", "g", "day", "month", "epoch", "UTC", "Europe/Paris", "12", "hex", "base64",
		"YYYY-MM-DD HH24:MI", "2020-03-04", "999D99", "%s|%L",
	},
	"varchar":     {"", "abc", "é "},
	"bpchar":      {"", "abc", "abc  ", "é"},
	"name":        {"", "abc", "UTF8"},
	"bytea":       {"", "abc", `\x00ff`, `\x00`},
	"uuid":        {"00000000-0000-0000-0000-000000000000", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"},
	"date":        {"2000-01-01", "2024-02-29", "1969-12-31", "0044-03-15 BC", "9999-12-31", "infinity", "-infinity"},
	"time":        {"00:00", "13:14:15.678", "24:00"},
	"timetz":      {"00:00+00", "13:14:15.678-05:30", "23:59:59+14"},
	"timestamp":   {"2000-01-01", "2024-03-31 02:30:00.5", "1969-12-31 23:59:59", "0044-03-15 12:00 BC", "294276-12-31", "infinity", "-infinity"},
	"timestamptz": {"2000-01-01 00:00Z", "2024-10-27 00:30:00.5Z", "1883-11-18 12:00Z", "0044-03-15 12:00Z BC", "infinity", "-infinity"},
	"interval":    {"0", "1 day", "1 mon", "-1 year 2 mons -3 days 04:05:06.7", "36 hours", "15 min", "178000000 years"},
	"inet":        {"10.1.2.3", "10.0.0.0/8", "::1", "2001:db8::/32"},
	"cidr":        {"10.0.0.0/8", "10.1.2.0/24", "2001:db8::/32"},
	"json":        {"null", "1.50", `"é\n"`, "[]", `[1, "a", [2], {"a": null}]`, "{}", `{"a": {"abc": [1, 2]}, "g": null, "a": 3}`},
	"jsonb":       {"null", "true", "1.50", `"é\n"`, "[]", `[1, "a", [2], {"a": null}]`, "{}", `{"a": {"abc": [1, 2]}, "g": null}`},
	"jsonpath":    {"$", "$.a", "$[*]", "strict $.a.abc[1]", "$[*] ? (@ > 0)", "$.size()", "$[0] == 1"},
	"_int4":       {"{}", "{1}", "{2,1,NULL,2}", "{{1,2},{3,4}}", "[0:1]={7,1}"},
	"_text":       {"{}", "{a}", "{a,abc}", `{a,NULL,"b c",""}`, "{{a,1},{b,2}}", "{0}"},
	"_float8":     {"{}", "{0,0.5,1}", "{0.25,NULL}"},
	"int4range":   {"empty", "[1,3)", "[3,8)", "(,2)", "(,)"},
}

// largeValues has expressions for values that are past every size at which the server handles them in another way.
var largeValues = map[string]string{
	"text":    "repeat('abc é,', 100000)",
	"varchar": "repeat('abc é,', 100000)",
	"bpchar":  "repeat('abc é,', 100000) || '  '",
	"bytea":   `decode(repeat('61626300ff2c', 120000), 'hex')`,
	"numeric": "repeat('123456789', 60) || '.' || repeat('987654321', 40)",
	"json":    "(SELECT json_object_agg(md5(g::text), json_build_array(g, 'é') ORDER BY g) FROM generate_series(1, 12000) g)",
	"jsonb":   "(SELECT jsonb_agg(jsonb_build_object('a', g, 'g', md5(g::text)) ORDER BY g) FROM generate_series(1, 12000) g)",
	"_int4":   "ARRAY(SELECT g * 9973 FROM generate_series(1, 120000) g)",
	"_text":   "ARRAY(SELECT md5(g::text) FROM generate_series(1, 20000) g)",
}
