package partition

import (
	"math"
	"testing"

	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// PostgreSQL 16's satisfies_hash_partition accepts each of these remainders.
func TestHashesArePostgreSQLs(t *testing.T) {
	for _, c := range []struct {
		typeName, text string
		remainder      int
	}{
		{"bool", `t`, 1341700991},
		{"bool", `f`, 1759451934},
		{"int2", `-1`, 658319343},
		{"int4", `0`, 1759451934},
		{"int4", `-7`, 133834050},
		{"int8", `-7`, 133834050},
		{"int8", `-9223372036854775808`, 1238618681},
		{"int8", `5000000000`, 1342683939},
		{"oid", `4294967295`, 658319343},
		{"float4", `0.1`, 894346760},
		{"float4", `NaN`, 1922502528},
		{"float8", `-0`, 393524234},
		{"float8", `-NaN`, 1922502528},
		{"float8", `Infinity`, 1115603091},
		{"float8", `1.5`, 11374828},
		{"numeric", `0.00`, 393524233},
		{"numeric", `NaN`, 393524234},
		{"numeric", `-Infinity`, 393524234},
		{"numeric", `1.50`, 2146145090},
		{"numeric", `-10000`, 2037854339},
		{"numeric", `0.00001`, 716583926},
		{"numeric", `123456789012345678901234567890.5`, 1563879458},
		{"text", ``, 1596836986},
		{"text", `elevenbytes`, 2108919168},
		{"text", `twelve bytes`, 801167118},
		{"text", `more than two blocks of twelve é`, 817855478},
		{"varchar", `a `, 1298361945},
		{"bpchar", `a  `, 1900526348},
		{"name", `pg`, 1347217610},
		{"bytea", `\x00ff80`, 1251180263},
		{"uuid", `a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11`, 879077514},
		{"date", `1999-12-31`, 658319343},
		{"date", `infinity`, 1238618681},
		{"date", `-infinity`, 1355716688},
		{"time", `24:00`, 1077369634},
		{"timestamp", `1970-01-01`, 589603035},
		{"timestamp", `infinity`, 1355716688},
		{"timestamptz", `2024-02-29 12:00+05`, 1723500369},
		{"timestamptz", `-infinity`, 1238618681},
		{"interval", `1 mon`, 1389076892},
		{"interval", `720 hours`, 1389076892},
		{"interval", `-170000000 years`, 1981434313},
	} {
		keyType, _ := types.ByName(c.typeName)
		value, err := keyType.ParseText([]byte(c.text), &types.Format{})
		if err != nil || !CanHash(keyType) {
			t.Fatalf("%s %q: %v", c.typeName, c.text, err)
		}
		s := NewScheme(Hash, []types.Type{keyType}, []Bound{{Modulus: math.MaxInt32, Remainder: c.remainder}})
		if route(s, []vector.Value{value}) != 0 {
			t.Errorf("%s %q has another hash", c.typeName, c.text)
		}
	}
}
