package server_test

import (
	"strings"
	"testing"

	"github.com/tributarydb/tributary/fdw/pgtest"
)

// The golden files cannot hold these, since the PostgreSQL 16 that records them has no ICU.
func TestLinguisticCollationsAgreeWithPostgres(t *testing.T) {
	t.Parallel()
	db, postgres := openServer(t, nil), pgtest.New(t, pgtest.Config{Major: pgtest.Newest()})
	for name, options := range map[string]string{"plain": "", "english": "LOCALE_PROVIDER icu ICU_LOCALE 'en-US'"} {
		open := func(urlOf func(string) string) sqlClient {
			newSQLClient(t, urlOf("postgres")).run("CREATE DATABASE " + name + " TEMPLATE template0 " + options)
			return newSQLClient(t, urlOf(name))
		}
		ours, theirs := open(db.URL), open(postgres.URL)
		for query := range strings.Lines(readScript(t, "collations.sql")) {
			if got, want := outcomeOf(ours, query), outcomeOf(theirs, query); got != want {
				t.Errorf("in %s: %s got: %s\nwant: %s", name, query, got, want)
			}
		}
	}
}

func TestEachDatabaseHasItsLocale(t *testing.T) {
	db := openServer(t, nil)
	for name, c := range map[string]struct{ options, want string }{
		"usual":   {"", "É,f,C.UTF-8"},
		"ascii":   {"LOCALE 'C'", "é,f,C"},
		"english": {"LC_COLLATE 'en_US.UTF-8' LC_CTYPE 'en_US.UTF-8'", "É,t,en_US.UTF-8"},
		"mixed":   {"LC_COLLATE 'C' LC_CTYPE 'de_DE.utf8'", "É,f,C"},
	} {
		newSQLClient(t, db.URL("postgres")).run("CREATE DATABASE " + name + " " + c.options)
		got := newSQLClient(t, db.URL(name)).run("SELECT upper('é'), left(('a' < 'B')::text, 1), datcollate FROM pg_database WHERE datname = current_database()")
		if got != c.want {
			t.Errorf("with %q: got %s, want %s", c.options, got, c.want)
		}
	}
}
