package main

import (
	"os"
	"testing"

	"example.com/tributary-examples/internal/try"

	"github.com/tributarydb/tributary/server/testbed/conformance"
)

func TestFilesAsPartitions(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{"north.csv": "\ufeffn,Oslo,700\r\nn,\"Bod\u00f8, town\",\r\n", "south.csv": "side,name,people\ns,Rome,2800\n", "bad.csv": "n,Lima,many\n"} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	db := try.Open(t, extensions)
	db.Expect(`CREATE EXTENSION csv; CREATE SERVER files FOREIGN DATA WRAPPER csv;
		CREATE TABLE cities (side text, name text, people int) PARTITION BY LIST (side);
		CREATE FOREIGN TABLE north PARTITION OF cities FOR VALUES IN ('n') SERVER files OPTIONS (filename 'north.csv');
		CREATE FOREIGN TABLE south PARTITION OF cities FOR VALUES IN ('s') SERVER files OPTIONS (filename 'south.csv', header 'true')`)
	db.Expect("SELECT name, people, side FROM cities ORDER BY name", "Bodø, town||n", "Oslo|700|n", "Rome|2800|s")
	db.Expect("SELECT count(*), sum(people) FROM cities", "3|3500")
	db.Expect("SELECT a.name FROM cities a JOIN cities b USING (side) WHERE b.people > 1000", "Rome")
	db.ExpectPlan("EXPLAIN ANALYZE SELECT * FROM cities WHERE name = 'Oslo'", "Records Skipped: 1")
	if err := conformance.CheckWrapper(t.Context(), extensions, `CREATE EXTENSION csv; CREATE SERVER files FOREIGN DATA WRAPPER csv;
		CREATE FOREIGN TABLE north (side text, name text, people int) SERVER files OPTIONS (filename 'north.csv')`, "north"); err != nil {
		t.Error(err)
	}
	db.Expect("ANALYZE cities")
	db.Expect("INSERT INTO cities VALUES ('n', 'Umeå', 90)", "ERROR 0A000")
	db.Expect("DELETE FROM cities", "ERROR 0A000")
	db.Expect("ALTER FOREIGN TABLE south OPTIONS (ADD colour 'red')", "ERROR HV00D")
	db.Expect("ALTER FOREIGN TABLE north OPTIONS (SET filename 'bad.csv'); SELECT * FROM north", "ERROR 22P04")
	db.Expect("ALTER FOREIGN TABLE north OPTIONS (SET filename '../north.csv'); SELECT * FROM north", "ERROR 58P01")
}
