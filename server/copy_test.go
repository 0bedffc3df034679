package server_test

import (
	"slices"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tributarydb/tributary/fdw/pgtest"
)

func connectForCopy(t *testing.T, url string) *pgconn.PgConn {
	t.Helper()
	conn, err := pgconn.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close(t.Context()) })
	return conn
}

// copyMessages keeps each CopyData message apart, since pgconn writes them one at a time.
type copyMessages []string

func (m *copyMessages) Write(p []byte) (int, error) {
	*m = append(*m, string(p))
	return len(p), nil
}

func TestCopyToIsFramedAsByPostgres(t *testing.T) {
	ours := connectForCopy(t, openServer(t, nil).URL("postgres"))
	postgres := connectForCopy(t, pgtest.New(t, pgtest.Config{Major: 16}).URL("postgres"))
	for _, query := range []string{
		"SELECT 1 AS n WHERE false",
		"SELECT 1 AS n",
		"SELECT FROM generate_series(1, 2)",
		`SELECT n, nullif(repeat(E'a\n', n % 3), '') AS lines FROM generate_series(1, 3000) n`,
		"SELECT repeat('x', 100000 * n) AS wide FROM generate_series(1, 3) n",
	} {
		for _, options := range []string{"FORMAT binary", "FORMAT text", "FORMAT text, HEADER", "FORMAT csv", "FORMAT csv, HEADER"} {
			sql := "COPY (" + query + ") TO STDOUT (" + options + ")"
			var got, want copyMessages
			if _, err := ours.CopyTo(t.Context(), &got, sql); err != nil {
				t.Fatal(err)
			}
			if _, err := postgres.CopyTo(t.Context(), &want, sql); err != nil {
				t.Fatal(err)
			}
			if !slices.Equal(got, want) {
				t.Errorf("%s: got %d messages, from %.40q, want %d, from %.40q", sql, len(got), got[:min(2, len(got))], len(want), want[:min(2, len(want))])
			}
		}
	}
}
