package clients

import (
	"context"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tributarydb/tributary/fdw/pgtest"
	"github.com/tributarydb/tributary/server"
)

const (
	password = "s3cret"
	python   = "/usr/bin/python3" // the one that sees Debian's packages
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newServer returns the URL of one that asks for a password.
func newServer(t *testing.T) string {
	db, err := server.Open(server.Config{Dir: t.TempDir(), Password: password})
	check(t, err)
	t.Cleanup(func() { check(t, db.Close()) })
	return db.URL("postgres")
}

// run runs a program of testdata/clients against a new server.
func run(t *testing.T, command ...string) string { return runOn(t, newServer(t), command...) }

func runOn(t *testing.T, server string, command ...string) string {
	address, err := url.Parse(server)
	check(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir = "../../testdata/clients"
	cmd.Env = append(os.Environ(), "DATABASE_URL="+address.String(), "PGHOST="+address.Hostname(), "PGPORT="+address.Port(),
		"PGUSER=postgres", "PGDATABASE=postgres", "PGPASSWORD="+password)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v (.ci/run installs the clients)\n%s", err, output)
	}
	return string(output)
}

// Each program checks its own results.
func TestPrograms(t *testing.T) {
	for name, command := range map[string][]string{
		"psycopg": {python, "with_psycopg.py"}, "asyncpg": {python, "with_asyncpg.py"},
		"SQLAlchemy": {python, "with_sqlalchemy.py"}, "Django": {python, "with_django.py"},
		"JDBC":          {"java", "-cp", "/usr/share/java/postgresql.jar", "WithJdbc.java"},
		"node-postgres": {"node", "with_pg.js"}, "knex": {"node", "with_knex.js"}, "postgres.js": {"node", "with_postgres.js"},
		"Rails": {"ruby", "with_rails.rb"}, "Sequelize": {"node", "with_sequelize.js"}, "pgcli": {python, "with_pgcli.py"},
		"pg-boss": {"node", "with_pg_boss.js"}, "Graphile Worker": {"node", "with_graphile_worker.js"},
		"PostGraphile": {"node", "with_postgraphile.js"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run(t, command...)
		})
	}
}

func TestPsql(t *testing.T) {
	postgres, err := pgtest.Find(pgtest.AnyVersion)
	check(t, err)
	output := run(t, filepath.Join(postgres.Bin, "psql"), "-XA", "-f", "library.psql")
	for _, want := range []string{
		"COPY 2\nDeltas\n", "public|book_id_seq|sequence|postgres", `"book_year_check" CHECK (year > 1400)`, "Partition key: RANGE (due)",
		"public|book_pkey|index|postgres|book", "public|recent|view|postgres", "public|pg_database_owner", "postgres|postgres|UTF8",
		"librarian|Create DB", "librarian=r/postgres", "librarian=w/postgres", "branch|postgres|postgres_fdw", "public|branch_book|branch",
		"public|loan|postgres|partitioned table", "public|age_of|integer|year integer|func",
	} {
		if !strings.Contains(output, want) {
			t.Errorf("no %q in:\n%s", want, output)
		}
	}
}

func TestMaintenancePrograms(t *testing.T) {
	postgres, err := pgtest.Find(pgtest.AnyVersion)
	check(t, err)
	server, dump := newServer(t), filepath.Join(t.TempDir(), "dump")
	program := func(name string, args ...string) string {
		return runOn(t, server, append([]string{filepath.Join(postgres.Bin, name)}, args...)...)
	}
	program("psql", "-Xc", `CREATE TABLE shelf (id int PRIMARY KEY); CREATE TABLE book (id serial PRIMARY KEY, shelf int REFERENCES shelf);
		INSERT INTO shelf SELECT generate_series(1, 50); INSERT INTO book (shelf) SELECT id FROM shelf, generate_series(1, 3)`)
	program("vacuumdb", "--all", "--analyze", "--jobs=2")
	program("vacuumdb", "--analyze-in-stages")
	program("vacuumdb", "--full", "--min-xid-age=1", "--min-mxid-age=1")
	program("reindexdb", "--jobs=2", "--concurrently")
	if output := program("reindexdb", "--verbose", "--table=book"); !strings.Contains(output, `"book_pkey" was reindexed`) {
		t.Errorf("reindexdb printed %q", output)
	}
	program("pg_dump", "--format=directory", "--jobs=2", "--file="+dump)
	program("createdb", "copy")
	program("pg_restore", "--jobs=2", "--dbname=copy", dump)
	expect(t, program("psql", "-XAtc", "SELECT sum(shelf), nextval('book_id_seq') FROM book", "copy"), "3825|151\n")
}

// The frameworks do not know that every table they make is spread over two servers.
func TestFrameworksOnDistributedTables(t *testing.T) {
	t.Parallel()
	shards := pgtest.New(t, pgtest.Config{Settings: map[string]string{"fsync": "off", "max_locks_per_transaction": "256"}})
	psql := func(t *testing.T, server string, statements ...string) string {
		command := []string{filepath.Join(shards.Bin, "psql"), "-XAtq", "-v", "ON_ERROR_STOP=1", server}
		for _, sql := range statements {
			command = append(command, "-c", sql)
		}
		return runOn(t, server, command...)
	}
	psql(t, shards.URL("postgres"), "CREATE DATABASE east", "CREATE DATABASE west")
	for name, command := range map[string][]string{"Django": {python, "with_django.py"}, "Rails": {"ruby", "with_rails.rb"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := newServer(t)
			psql(t, server, "SELECT add_shard_server('east', '"+shards.URL("east")+"'), add_shard_server('west', '"+shards.URL("west")+"')",
				"ALTER DATABASE postgres SET distribute_new_tables = on", "ALTER DATABASE postgres SET default_shard_count = 2")
			runOn(t, server, command...)
			expect(t, psql(t, server, `SELECT count(*) > 0, count(*) = count(table_name) FROM pg_tables
				LEFT JOIN pg_distributed_tables ON table_name::text = tablename WHERE schemaname = 'public'`), "t|t\n")
		})
	}
}
