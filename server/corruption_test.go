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
		c.run("CREATE TABLE sound AS SELECT 1 AS n; CREATE TABLE damaged AS SELECT md5(g::text) AS s FROM generate_series(1, 100000) g")
	})
	session(func(c sqlClient) { c.expect("SELECT count(s) FROM damaged", "100000") })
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
		if _, err := c.try("SELECT max(s) FROM damaged"); !strings.HasPrefix(describeError(err), `XX001 | could not read table "damaged"`) {
			t.Errorf("got %s", describeError(err))
		}
		c.expect("SELECT n FROM sound", "1")
	})
}
