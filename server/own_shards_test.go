package server_test

import (
	"context"
	"fmt"
	"testing"
)

// Three partitions are views of this same server, each held back by a lock. Their rows come in the order that the locks are freed.
func TestOwnShardsAnswerAsTheyAreReady(t *testing.T) {
	db := openServer(t, nil)
	gates, reader := logIn(t, db.URL("postgres")), logIn(t, db.URL("postgres"))
	gates.gets(`CREATE TABLE shape (gate int, n text); CREATE TABLE whole (LIKE shape) PARTITION BY LIST (gate); CREATE EXTENSION postgres_fdw;
		CREATE FUNCTION behind(which int) RETURNS SETOF shape LANGUAGE plpgsql AS $$
		BEGIN
			PERFORM pg_advisory_xact_lock_shared(which);
			RETURN QUERY SELECT which, generate_series(1, 50)::text;
		END $$`, "")
	for gate := 1; gate <= 3; gate++ {
		// The view is committed first, so that ATTACH can check its rows. Otherwise the query would, one table after another.
		gates.gets(fmt.Sprintf("CREATE VIEW v%[1]d AS SELECT * FROM behind(%[1]d)", gate), "")
		gates.gets(fmt.Sprintf(`CREATE SERVER s%[1]d FOREIGN DATA WRAPPER postgres_fdw OPTIONS (dbname 'postgres'); CREATE USER MAPPING FOR CURRENT_USER SERVER s%[1]d;
			CREATE FOREIGN TABLE f%[1]d (gate int, n text) SERVER s%[1]d OPTIONS (table_name 'v%[1]d');
			ALTER TABLE whole ATTACH PARTITION f%[1]d FOR VALUES IN (%[1]d); SELECT pg_advisory_lock(%[1]d)`, gate), "")
	}
	gates.gets("SELECT pg_advisory_unlock(3)", "t")
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	rows := reader.PgConn().ExecParams(ctx, "SELECT gate, n FROM whole WHERE n LIKE '7'", nil, nil, nil, nil)
	for _, step := range [][2]string{{"3", "1"}, {"1", "2"}, {"2", ""}} {
		if !rows.NextRow() || string(rows.Values()[0]) != step[0] {
			t.Fatalf("got %q, want the row of gate %s", rows.Values(), step[0])
		} else if step[1] != "" {
			gates.gets("SELECT pg_advisory_unlock("+step[1]+")", "t")
		}
	}
	if tag, err := rows.Close(); err != nil || tag.RowsAffected() != 3 {
		t.Errorf("got %v (%v), want 3 rows", tag, err)
	}
}
