package syscat

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/tributarydb/tributary/sql/catalog"
)

var record = flag.Bool("record", false, "add new functions, operators, casts and views to the lists of OIDs")

func TestRoutinesKeepTheirOIDs(t *testing.T) {
	keys := map[oid]string{}
	for _, r := range routines() {
		if other, taken := keys[r.id]; taken {
			t.Errorf("%s and %s share OID %d", other, routineKey(r.Function), r.id)
		}
		keys[r.id] = routineKey(r.Function)
	}
	checkListed(t, "oids/routines.txt", routineOIDs, keys)
}

func TestViewsAndRowTypesKeepTheirOIDs(t *testing.T) {
	c, err := Catalog()
	if err != nil {
		t.Fatal(err)
	}
	keys, rowTypes := map[oid]string{}, map[oid]string{}
	for _, schema := range []oid{catalog.SystemSchema, catalog.InformationSchema} {
		for _, table := range catalog.Referrers[*catalog.Table](c, schema) {
			rowTypes[table.RowType], rowTypes[table.RowArray] = viewKey(c, table.Header), viewKey(c, table.Header)+"[]"
			if table.View != nil {
				keys[table.OID] = viewKey(c, table.Header)
			}
		}
	}
	checkListed(t, "oids/views.txt", viewOIDs, keys)
	checkListed(t, "oids/row_types.txt", rowTypeOIDs, rowTypes)
}

// checkListed holds a list to the objects that there are.
func checkListed(t *testing.T, path, list string, keys map[oid]string) {
	listed := newNumbering(list, 0).listed
	for key, id := range listed {
		if keys[id] != key {
			t.Errorf("a data directory may refer to %s by OID %d, which now is %q", key, id, keys[id])
		}
	}
	for _, id := range slices.Sorted(maps.Keys(keys)) {
		if _, found := listed[keys[id]]; !found {
			if list += fmt.Sprintln(id, keys[id]); !*record {
				t.Errorf("%s has no lasting OID; run with -record", keys[id])
			}
		}
		if !(&catalog.Header{OID: id}).BuiltIn() {
			t.Errorf("%s has OID %d, which is among the users'", keys[id], id)
		}
	}
	if *record && !t.Failed() {
		if err := os.WriteFile(path, []byte(list), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}
