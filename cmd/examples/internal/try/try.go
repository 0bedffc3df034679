// Package try runs SQL for the examples' tests, on a server with their extensions.
package try

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tributarydb/tributary/server"
	"github.com/tributarydb/tributary/server/testbed"
)

// DB is a connection to a server that lasts as long as a test.
type DB struct {
	t    *testing.T
	conn *pgconn.PgConn
	url  string
}

// Open starts the server.
func Open(t *testing.T, extensions testbed.Extensions) DB {
	db, err := server.Open(server.Config{Dir: t.TempDir(), Extensions: extensions})
	if err != nil {
		t.Fatal(err)
	}
	conn, err := pgconn.Connect(t.Context(), db.URL("postgres"))
	if err != nil {
		t.Fatal(errors.Join(err, db.Close()))
	}
	t.Cleanup(func() {
		if err := errors.Join(conn.Close(context.Background()), db.Close()); err != nil {
			t.Error(err)
		}
	})
	return DB{t, conn, db.URL("postgres")}
}

// Expect fails the test unless sql gives these rows, with "|" between their values, or "ERROR" and this SQLSTATE.
func (db DB) Expect(sql string, want ...string) {
	db.t.Helper()
	var got []string
	results, err := db.conn.Exec(db.t.Context(), sql).ReadAll()
	for _, result := range results {
		for _, row := range result.Rows {
			got = append(got, string(bytes.Join(row, []byte("|"))))
		}
	}
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		got = []string{"ERROR " + failure.Code}
	} else if err != nil {
		db.t.Fatal(err)
	}
	if !slices.Equal(got, want) {
		db.t.Errorf("%s\ngot  %q (error: %v)\nwant %q", sql, got, err, want)
	}
}

// ExpectPlan fails the test unless what an EXPLAIN prints has all these parts.
func (db DB) ExpectPlan(sql string, parts ...string) {
	db.t.Helper()
	result, text := db.conn.ExecParams(db.t.Context(), sql, nil, nil, nil, nil).Read(), ""
	for _, row := range result.Rows {
		text += string(row[0]) + "\n"
	}
	for _, part := range parts {
		if !strings.Contains(text, part) {
			db.t.Errorf("%s\nno %q (error: %v) in\n%s", sql, part, result.Err, text)
		}
	}
}

// AddServers makes foreign servers that lead back to this database.
func (db DB) AddServers(names ...string) {
	db.t.Helper()
	own, err := pgconn.ParseConfig(db.url)
	if err != nil {
		db.t.Fatal(err)
	}
	db.Expect("CREATE EXTENSION postgres_fdw")
	for _, name := range names {
		db.Expect(fmt.Sprintf(`CREATE SERVER %[1]s FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '%[2]s', port '%[3]d', dbname 'postgres');
			CREATE USER MAPPING FOR postgres SERVER %[1]s OPTIONS (password '%[4]s')`, name, own.Host, own.Port, own.Password))
	}
}
