// Package try runs SQL for the examples' tests, on a server with their extensions.
package try

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tributarydb/tributary/server"
	"github.com/tributarydb/tributary/server/testbed"
)

// DB is a connection to a server that lasts as long as a test.
type DB struct {
	t    *testing.T
	conn *pgconn.PgConn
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
	return DB{t, conn}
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
