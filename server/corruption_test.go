package server_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tributarydb/tributary/server"
)

func TestADamagedPageIsAnErrorThatNamesItsTable(t *testing.T) {
	config := server.Config{Dir: t.TempDir(), Settings: map[string]string{"shared_buffers": "16MB"}}
	session := func(work func(sqlClient)) {
		db, err := server.Open(config)
		if err != nil {
			t.Fatal(err)
		}
		work(newSQLClient(t, db.URL("postgres")))
		if err := db.Close(); err != nil {
			t.Fatal(err)
		}
	}
	session(func(c sqlClient) {
		c.run(`CREATE TABLE sound AS SELECT 1 AS n;
			CREATE TABLE damaged (id int PRIMARY KEY, s text);
			INSERT INTO damaged SELECT g, md5(g::text) || md5((-g)::text) || md5(g || '.') FROM generate_series(1, 50000) g`)
	})
	session(func(c sqlClient) { c.expect("SELECT count(s) FROM damaged", "50000") })
	var largest string
	var data []byte
	files, _ := filepath.Glob(filepath.Join(config.Dir, "*.sst"))
	for _, file := range files {
		if own, err := os.ReadFile(file); err == nil && len(own) > len(data) {
			largest, data = file, own
		}
	}
	data[len(data)/2] ^= 1
	if err := os.WriteFile(largest, data, 0o600); err != nil {
		t.Fatal(err)
	}
	session(func(c sqlClient) {
		for _, sql := range []string{
			"SELECT max(s) FROM damaged",
			"SELECT max((SELECT s FROM damaged WHERE id = g)) FROM generate_series(1, 50000) g",
			"SELECT s FROM damaged FOR UPDATE",
			"UPDATE damaged SET id = -id",
			"DELETE FROM damaged RETURNING s",
			"INSERT INTO damaged SELECT generate_series(1, 50000) ON CONFLICT (id) DO UPDATE SET s = damaged.s || '.'",
			"MERGE INTO damaged USING generate_series(1, 50000) g ON id = g WHEN MATCHED THEN UPDATE SET s = s || '.'",
			"COPY damaged TO STDOUT",
			"CREATE INDEX ON damaged (s)",
			"ALTER TABLE damaged ALTER s TYPE bytea USING s::bytea",
			"ALTER TABLE damaged ADD CHECK (s <> '')",
			"ANALYZE damaged",
		} {
			if _, err := c.try(sql); !strings.HasPrefix(describeError(err), `XX001 | could not read table "damaged": invalid`) {
				t.Errorf("%s: got %s", sql, describeError(err))
			}
		}
		c.expect("SELECT n FROM sound", "1")
	})
}
