package golden

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tributarydb/tributary/fdw/pgtest"
)

const recorded = `-- A heading.

CREATE TEMP TABLE t (a int, b text);
----
CREATE TABLE

COPY t FROM STDIN (FORMAT csv);
1,""
2,
3,x|y
\.
----
COPY 3

SELECT * FROM t;
----
a:int4|b:text
1|""
2|NULL
3|"x|y"

COPY (SELECT a FROM t ORDER BY a DESC) TO STDOUT;
----
3
2
1
COPY 3

DO $$ BEGIN
  RAISE NOTICE 'it''s';

END $$; -- not yet the end above
----
NOTICE 00000: it's
DO

-- session: other
TABLE t;
----
ERROR 42P01: relation "t" does not exist

-- ours
DROP TABLE t;

SELECT 1 / (2 - a) FROM t;
----
ERROR 22012: division by zero
`

func TestRecordThenCheck(t *testing.T) {
	server := pgtest.New(t, pgtest.Config{})
	path := filepath.Join(t.TempDir(), "case.sql")
	run := func(text string, r Runner) error {
		f, err := Parse(path, text)
		if err != nil {
			t.Fatal(err)
		}
		r.URL, r.Postgres = server.URL(Database), true
		return InFreshDatabase(t.Context(), server.URL("postgres"), func() error { return r.Run(t.Context(), f) })
	}
	if err := run(regexp.MustCompile(`----\n(.+\n)+`).ReplaceAllString(recorded, ""), Runner{Record: true}); err != nil {
		t.Fatal(err)
	}
	if f, err := Load(path); err != nil || f.String() != recorded {
		t.Fatalf("recorded:\n%v\n%v", f, err)
	}
	if err := run(strings.Replace(recorded, "1|\"\"\n2|NULL", "2|NULL\n1|\"\"", 1), Runner{Extended: true}); err != nil {
		t.Errorf("order counted without ORDER BY: %v", err)
	}
	if err := run(strings.Replace(recorded, "3\n2\n1", "2\n3\n1", 1), Runner{}); err == nil {
		t.Error("order did not count with ORDER BY")
	}
}

func TestUnfinishedCasesAreRefused(t *testing.T) {
	for _, text := range []string{"SELECT 1", "SELECT ';", "COPY t FROM STDIN;\n1\n"} {
		if _, err := Parse("case.sql", text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
