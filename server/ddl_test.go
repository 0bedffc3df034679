package server_test

import (
	"fmt"
	"testing"

	"github.com/tributarydb/tributary/server"
)

// TestDefinitionsWaitForEachOther runs second while first is uncommitted. It must wait, and then act on what first did.
func TestDefinitionsWaitForEachOther(t *testing.T) {
	const partitioned = "CREATE TABLE p (a int) PARTITION BY LIST (a); "
	db := openServer(t, nil)
	for i, c := range []struct {
		name, setup, first, second string
		code                       string // that second fails with, if it does
		check, want                string
	}{
		{name: "one name", first: "CREATE TABLE t ()", second: "CREATE SEQUENCE t", code: "42P07"},
		{name: "rename to a new name", setup: "CREATE TABLE u ()", first: "CREATE TABLE t ()", second: "ALTER TABLE u RENAME TO t", code: "42P07"},
		{name: "default names", setup: "CREATE TABLE t (a int)", first: "CREATE INDEX ON t (a)", second: "CREATE INDEX ON t (a)", check: "SELECT 't_a_idx1'::regclass::text", want: "t_a_idx1"},
		{name: "drop a filling schema", setup: "CREATE SCHEMA s", first: "CREATE TABLE s.t ()", second: "DROP SCHEMA s", code: "2BP01"},
		{name: "fill a dropped schema", setup: "CREATE SCHEMA s", first: "DROP SCHEMA s", second: "CREATE TABLE s.t ()", code: "3F000"},
		{name: "drop a new default's sequence", setup: "CREATE SEQUENCE s", first: "CREATE TABLE t (a int DEFAULT nextval('s'))", second: "DROP SEQUENCE s", code: "2BP01"},
		{name: "drop a new view's table", setup: "CREATE TABLE t (a int)", first: "CREATE VIEW v AS TABLE t", second: "DROP TABLE t", code: "2BP01"},
		{name: "view of a dropped column", setup: "CREATE TABLE t (a int)", first: "ALTER TABLE t DROP a", second: "CREATE VIEW v AS SELECT a FROM t", code: "42703"},
		{
			name: "cascade to a view that lets go", setup: "CREATE TABLE t (a int); CREATE VIEW v AS TABLE t",
			first: "CREATE OR REPLACE VIEW v AS SELECT 7 AS a", second: "DROP TABLE t CASCADE", check: "TABLE v", want: "7",
		},
		{
			name: "two new columns", setup: "CREATE TABLE t (); INSERT INTO t DEFAULT VALUES",
			first: "ALTER TABLE t ADD a int DEFAULT 1", second: "ALTER TABLE t ADD b int DEFAULT 2", check: "TABLE t", want: "1,2",
		},
		{name: "drop a new column's type", setup: "CREATE TYPE e AS ENUM ()", first: "CREATE TABLE t (a e[])", second: "DROP TYPE e", code: "2BP01"},
		{name: "column of a dropped type", setup: "CREATE TYPE e AS ENUM ()", first: "DROP TYPE e", second: "CREATE TABLE t (a e)", code: "42704"},
		{
			name: "domain check over new rows", setup: "CREATE DOMAIN d AS int; CREATE TABLE t (a d)",
			first: "INSERT INTO t VALUES (0)", second: "ALTER DOMAIN d ADD CHECK (VALUE > 0)", code: "23514",
		},
		{
			name: "row under a new domain check", setup: "CREATE DOMAIN d AS int; CREATE TABLE t (a d)",
			first: "ALTER DOMAIN d ADD CHECK (VALUE > 0)", second: "INSERT INTO t VALUES (0)", code: "23514",
		},
		{
			name: "column for a new child", setup: "CREATE TABLE t (a int)",
			first:  "CREATE TABLE child () INHERITS (t); INSERT INTO child VALUES (1)",
			second: "ALTER TABLE t ADD b int DEFAULT 2", check: "TABLE child", want: "1,2",
		},
		{name: "key over new rows", setup: "CREATE TABLE t (a int)", first: "INSERT INTO t VALUES (1), (1)", second: "CREATE UNIQUE INDEX ON t (a)", code: "23505"},
		{
			name: "check of a partition's new rows", setup: partitioned + "CREATE TABLE p1 PARTITION OF p DEFAULT",
			first: "INSERT INTO p1 VALUES (0)", second: "ALTER TABLE p ADD CHECK (a > 0)", code: "23514",
		},
		{
			name: "bound over the default's new rows", setup: partitioned + "CREATE TABLE rest PARTITION OF p DEFAULT",
			first: "INSERT INTO rest VALUES (1)", second: "CREATE TABLE p1 PARTITION OF p FOR VALUES IN (1)", code: "23514",
		},
		{
			name: "one bound", setup: partitioned, first: "CREATE TABLE p1 PARTITION OF p FOR VALUES IN (1)",
			second: "CREATE TABLE p2 PARTITION OF p FOR VALUES IN (1)", code: "42P17",
		},
		{
			name: "column for a new partition", setup: partitioned,
			first:  "CREATE TABLE p1 PARTITION OF p DEFAULT; INSERT INTO p VALUES (1)",
			second: "ALTER TABLE p ADD b int DEFAULT 2", check: "TABLE p1", want: "1,2",
		},
		{
			name:  "foreign key to a deleted row",
			setup: "CREATE TABLE pk (a int PRIMARY KEY); INSERT INTO pk VALUES (1); CREATE TABLE fk AS TABLE pk",
			first: "DELETE FROM pk", second: "ALTER TABLE fk ADD FOREIGN KEY (a) REFERENCES pk", code: "23503",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			name := fmt.Sprint("db", i)
			newSQLClient(t, db.URL("postgres")).run("CREATE DATABASE " + name)
			first, second := newSQLClient(t, db.URL(name)), newSQLClient(t, db.URL(name))
			first.run("SELECT 1; " + c.setup)
			first.run("BEGIN; " + c.first)
			wait := second.start(c.second)
			first.await(fmt.Sprintf("SELECT pg_isolation_test_session_is_blocked(%d, '{%d}')", second.PgConn().PID(), first.PgConn().PID()), "t")
			first.run("COMMIT")
			if err := wait(); c.code != "" {
				second.expectError(err, c.code, "")
			} else if err != nil {
				t.Error(describeError(err))
			}
			if c.check != "" {
				second.expect(c.check, c.want)
			}
		})
	}
}

func TestDefinitionsSurviveRestart(t *testing.T) {
	config := server.Config{Dir: t.TempDir()}
	session := func(use func(sqlClient)) {
		db, err := server.Open(config)
		if err != nil {
			t.Fatal(err)
		}
		use(newSQLClient(t, db.URL("postgres")))
		if err := db.Close(); err != nil {
			t.Error(err)
		}
	}
	session(func(c sqlClient) {
		c.run(`CREATE TABLE pk (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, gone int);
			CREATE TABLE p (day date, id int REFERENCES pk, CHECK (id < 5), UNIQUE (day)) PARTITION BY RANGE (day);
			CREATE TABLE p1 PARTITION OF p FOR VALUES FROM (MINVALUE) TO ('2020-01-01');
			INSERT INTO pk DEFAULT VALUES;
			INSERT INTO p VALUES ('2019-01-01', 1);
			ALTER TABLE pk DROP gone, ADD note text DEFAULT 'old', ALTER id TYPE bigint;
			ALTER TABLE p ADD price numeric DEFAULT 1.50;
			CREATE VIEW v AS SELECT note, price FROM p JOIN pk USING (id);
			ALTER TABLE pk RENAME note TO remark;
			CREATE TEMP TABLE scratch (a serial PRIMARY KEY)`)
		// The table is older than its types, and so is read first.
		c.run(`CREATE TABLE late (); CREATE TABLE later () INHERITS (late);
			CREATE TYPE level AS ENUM ('low', 'high');
			CREATE DOMAIN raised AS level CHECK (VALUE > 'low');
			CREATE TYPE alarm AS (at raised[]);
			ALTER TABLE late ADD a alarm DEFAULT '({high})';
			INSERT INTO later DEFAULT VALUES;
			ALTER TYPE level RENAME VALUE 'high' TO 'top'`)
	})
	session(func(c sqlClient) {
		c.expect("TABLE v", "old,1.50")
		c.expect("INSERT INTO pk DEFAULT VALUES RETURNING id > 1, remark", "t,old")
		c.fails("INSERT INTO p VALUES ('2020-01-01', 1)", "23514", "no partition")
		c.fails("INSERT INTO p VALUES ('2018-01-01', 5)", "23514", "p_id_check")
		c.fails("INSERT INTO p VALUES ('2019-01-01', 1)", "23505", "p1_day_key")
		c.fails("INSERT INTO p VALUES ('2018-01-01', 0)", "23503", "p_id_fkey")
		c.expect("SELECT a::text FROM late", "({top})")
		c.fails("INSERT INTO late VALUES ('({low})')", "23514", "raised_check")
		c.fails("TABLE scratch", "42P01", "scratch")
	})
}
