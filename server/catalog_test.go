package server_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tributarydb/tributary/fdw/pgtest"
)

// tools runs the client programs of one PostgreSQL installation.
type tools struct {
	t   *testing.T
	bin string
}

func (c tools) run(input, program string, args ...string) string {
	c.t.Helper()
	var complaints strings.Builder
	cmd := exec.CommandContext(c.t.Context(), filepath.Join(c.bin, program), args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &complaints
	output, err := cmd.Output()
	if err != nil || complaints.Len() > 0 {
		c.t.Fatalf("%s: %v\n%s", program, err, &complaints)
	}
	return string(output)
}

func (c tools) psql(url, script string) string {
	c.t.Helper()
	return c.run(script, "psql", "-XqA", "-v", "ON_ERROR_STOP=1", url)
}

func (c tools) dump(url string) string {
	c.t.Helper()
	return c.run("", "pg_dump", url)
}

// newDatabase makes a database on the server that urlOf connects to, and runs a script in it.
func (c tools) newDatabase(urlOf func(string) string, name, script string) string {
	c.t.Helper()
	c.psql(urlOf("postgres"), "CREATE DATABASE "+name)
	c.psql(urlOf(name), script)
	return urlOf(name)
}

func readScript(t *testing.T, name string) string {
	t.Helper()
	script, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(script)
}

// incidental matches what differs between any two servers: versions, a dump's random key, and OIDs.
var incidental = regexp.MustCompile(`(?m)^-- Dumped .*|^\\(un)?restrict .*|'\d+'::oid`)

func expectSameText(t *testing.T, what, got, want string) {
	t.Helper()
	gotLines := strings.Split(incidental.ReplaceAllString(got, ""), "\n")
	wantLines := strings.Split(incidental.ReplaceAllString(want, ""), "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Fatalf("%s, line %d:\n got: %s\nwant: %s", what, i+1, gotLines[i], wantLines[i])
		}
	}
	if len(gotLines) != len(wantLines) {
		t.Fatalf("%s has %d lines, not %d", what, len(gotLines), len(wantLines))
	}
}

func TestClientToolsSeeWhatTheySeeInPostgres(t *testing.T) {
	postgres := pgtest.New(t, pgtest.Config{Major: 16})
	db := openServer(t, nil)
	application := readScript(t, "application.sql")
	setup := tools{t, postgres.Bin}
	theirs := setup.newDatabase(postgres.URL, "app", application)
	ours := setup.newDatabase(db.URL, "app", application)

	for _, script := range []string{"describe.psql", "reflect.sql"} {
		t.Run(script, func(t *testing.T) {
			c := tools{t, postgres.Bin}
			expectSameText(t, script, c.psql(ours, readScript(t, script)), c.psql(theirs, readScript(t, script)))
		})
	}
	t.Run("dump and restore", func(t *testing.T) {
		c := tools{t, postgres.Bin}
		original := c.dump(theirs)
		expectSameText(t, "the dump", c.dump(ours), original)
		// PostgreSQL itself spells some casts differently once it has read its own dump.
		want := c.dump(c.newDatabase(postgres.URL, "once", original))
		restored := c.dump(c.newDatabase(db.URL, "restored", original))
		expectSameText(t, "the dump of what was restored", restored, want)
		expectSameText(t, "the dump of what came back", c.dump(c.newDatabase(postgres.URL, "back", restored)), want)
	})
	t.Run("newest pg_dump", func(t *testing.T) {
		newest := pgtest.New(t, pgtest.Config{Major: pgtest.Newest()})
		c := tools{t, newest.Bin}
		want := c.dump(c.newDatabase(db.URL, "from_ours", c.dump(ours)))
		got := c.dump(c.newDatabase(db.URL, "from_newest", c.dump(c.newDatabase(newest.URL, "app", application))))
		expectSameText(t, "the dump of what was restored", got, want)
	})
}

func TestActivityLocksAndSignals(t *testing.T) {
	url := openServer(t, nil).URL("postgres")
	watcher, holder, waiter := newSQLClient(t, url), newSQLClient(t, url), newSQLClient(t, url)
	holder.run("CREATE TABLE t (a int); SET application_name = holder")
	holder.run("BEGIN; LOCK t")
	watcher.expect("SELECT state, query, host(client_addr), xact_start <= query_start FROM pg_stat_activity WHERE application_name = 'holder'",
		"idle in transaction,BEGIN; LOCK t,127.0.0.1,t")

	// startWaiting returns once the waiter is blocked, and then gives the error that it ends with.
	startWaiting := func() <-chan error {
		done := make(chan error, 1)
		go func() {
			_, err := waiter.try("TABLE t")
			done <- err
		}()
		for watcher.run("SELECT state, wait_event FROM pg_stat_activity WHERE wait_event_type = 'Lock'") != "active,relation" {
			watcher.run("SELECT pg_sleep(0.001)")
		}
		return done
	}
	done := startWaiting()
	watcher.expect("SELECT mode, granted FROM pg_locks WHERE relation = 't'::regclass ORDER BY granted",
		"AccessShareLock,f AccessExclusiveLock,t")
	watcher.expect(fmt.Sprintf("SELECT pg_cancel_backend(%d), pg_cancel_backend(0)", waiter.PgConn().PID()), "t,f")
	waiter.expectError(<-done, "57014", "user request")

	done = startWaiting()
	watcher.expect(fmt.Sprintf("SELECT pg_terminate_backend(%d)", holder.PgConn().PID()), "t")
	if err := <-done; err != nil {
		t.Errorf("the lock was not released: %v", err)
	}
}

func TestCatalogsHavePostgresColumns(t *testing.T) {
	theirs := newSQLClient(t, pgtest.New(t, pgtest.Config{Major: 16}).URL("postgres"))
	ours := newSQLClient(t, openServer(t, nil).URL("postgres"))
	// The types that only empty columns have are text here.
	const columns = `SELECT attname, regexp_replace(atttypid::regtype::text, 'anyarray|pg_(lsn|ndistinct|dependencies|mcv_list|statistic)', 'text')
		FROM pg_attribute WHERE attrelid = $1::text::regclass AND attnum > 0 ORDER BY attnum`
	for name := range strings.FieldsSeq(ours.run("SELECT relname FROM pg_class WHERE relnamespace = 'pg_catalog'::regnamespace")) {
		if theirs.run("SELECT to_regclass($1)", name) == "NULL" { // one of Tributary's own
			continue
		}
		got, want := ours.run(columns, name), theirs.run(columns, name)
		if name == "pg_stat_subscription" {
			want += " lag,interval last_error,text"
		}
		if strings.ReplaceAll(got, "text[]", "text") != strings.ReplaceAll(want, "text[]", "text") {
			t.Errorf("%s\n got: %s\nwant: %s", name, got, want)
		}
	}
}

func TestEveryCatalogAndDefinitionCanBeRead(t *testing.T) {
	c := newSQLClient(t, openServer(t, nil).URL("postgres"))
	c.run(readScript(t, "application.sql"))
	for name := range strings.FieldsSeq(c.run("SELECT oid::regclass FROM pg_class WHERE oid < 16384 AND relkind <> 'i'")) {
		c.run("TABLE " + name)
	}
	// Each function that describes an object must take the OID of any other kind of object too.
	const oids = `(SELECT oid FROM pg_class UNION SELECT oid FROM pg_type UNION SELECT oid FROM pg_constraint UNION SELECT oid FROM pg_proc
		UNION SELECT oid FROM pg_namespace UNION SELECT oid FROM pg_user_mapping UNION VALUES (0::oid), (4294967295)) known (id)`
	for name := range strings.FieldsSeq(c.run(`SELECT DISTINCT proname FROM pg_proc WHERE proargtypes::text IN ('26', '2205') AND proname ~ '^pg_|description$'`)) {
		c.run(fmt.Sprintf("SELECT %s(id) FROM %s", name, oids))
	}
	c.run("SELECT id::regclass, id::regtype, id::regprocedure, id::regoperator, id::regnamespace, id::regrole FROM " + oids)
	c.run("SELECT format_type(oid, m) FROM pg_type, unnest('{-5,0,1,3,7,70000,2147483647}'::int[]) m")
	c.expect("SELECT count(*) FROM pg_depend WHERE classid = 'pg_attrdef'::regclass AND objid NOT IN (SELECT oid FROM pg_attrdef)", "0")
}

func TestADumpOfExtensionsIsThatOfPostgres(t *testing.T) {
	t.Parallel()
	postgres := pgtest.New(t, pgtest.Config{Major: 16})
	c, script := tools{t, postgres.Bin}, readScript(t, "extensions.sql")
	want := c.dump(c.newDatabase(postgres.URL, "app", script))
	db := openServer(t, nil)
	expectSameText(t, "the dump", c.dump(c.newDatabase(db.URL, "app", script)), want)
	expectSameText(t, "the dump of what was restored", c.dump(c.newDatabase(db.URL, "restored", want)), want)
}
