package all

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/tributarydb/tributary/exec/internal/syscat/catalogs"
	"github.com/tributarydb/tributary/exec/internal/syscat/oids"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
)

var record = flag.Bool("record", false, "add new functions, operators, casts and views to the lists of OIDs")

func TestRoutinesKeepTheirOIDs(t *testing.T) {
	keys := map[types.OID]string{}
	for id, key := range catalogs.RoutineKeys {
		if other, taken := keys[id]; taken {
			t.Errorf("%s and %s share OID %d", other, key, id)
		}
		keys[id] = key
	}
	checkListed(t, "../oids/routines.txt", oids.Routines, keys)
}

func TestViewsAndRowTypesKeepTheirOIDs(t *testing.T) {
	c, err := Catalog()
	if err != nil {
		t.Fatal(err)
	}
	keys, rowTypes := map[types.OID]string{}, map[types.OID]string{}
	for _, schema := range []types.OID{catalog.SystemSchema, catalog.InformationSchema} {
		for _, table := range catalog.Referrers[*catalog.Table](c, schema) {
			rowTypes[table.RowType], rowTypes[table.RowArray] = viewKey(c, table.Header), viewKey(c, table.Header)+"[]"
			if table.View != nil {
				keys[table.OID] = viewKey(c, table.Header)
			}
		}
	}
	checkListed(t, "../oids/views.txt", oids.Views, keys)
	checkListed(t, "../oids/row_types.txt", oids.RowTypes, rowTypes)
}

// checkListed holds a list to the objects that there are.
func checkListed(t *testing.T, path, list string, keys map[types.OID]string) {
	listed := oids.NewNumbering(list, 0).Listed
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
