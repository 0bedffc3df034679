package engine

import (
	"regexp"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tributarydb/tributary/sql/pgerr"
)

var (
	routineHeads = []string{"(a int) RETURNS void", "(a int) RETURNS SETOF int", "(a int, OUT b text, OUT d t)", "() RETURNS trigger"}
	// routineBodies have each kind of statement.
	routineBodies = []string{
		`#variable_conflict use_column
		<<top>> DECLARE n CONSTANT int NOT NULL := 1; r t%ROWTYPE; v t.a%TYPE; x ALIAS FOR $1; s text COLLATE "C" DEFAULT 'a'; l int[]; BEGIN l[1] := top.n; r.a = 2; END top`,
		`BEGIN IF a > 1 THEN NULL; ELSIF a < 0 THEN RETURN; ELSE CASE a WHEN 1, 2 THEN NULL; ELSE NULL; END CASE; END IF; CASE WHEN true THEN END CASE; END`,
		`DECLARE r record; BEGIN <<l>> FOR i IN REVERSE 9..1 BY 2 LOOP CONTINUE l WHEN i = 3; END LOOP l; WHILE true LOOP EXIT; END LOOP;
		FOR r IN SELECT * FROM t LOOP END LOOP; FOR r IN EXECUTE 'x' USING 1 LOOP END LOOP; FOREACH a SLICE 1 IN ARRAY '{}' LOOP END LOOP; END`,
		`DECLARE c NO SCROLL CURSOR (k int, j text) FOR SELECT k; d refcursor; BEGIN OPEN c(j := 'a', k := 1); FETCH RELATIVE -1 FROM c INTO a; MOVE FORWARD ALL IN c; CLOSE c;
		OPEN d SCROLL FOR EXECUTE 'x' USING a; OPEN d FOR SELECT 1; FOR r IN c(1, 'b') LOOP END LOOP; END`,
		`BEGIN RAISE NOTICE '% %%', a USING HINT = 'h', ERRCODE = '22012'; RAISE SQLSTATE '22012'; RAISE division_by_zero; ASSERT a > 0, E'no\n';
		EXCEPTION WHEN unique_violation OR SQLSTATE '22000' THEN GET STACKED DIAGNOSTICS a = MESSAGE_TEXT; WHEN OTHERS THEN RAISE; END`,
		`BEGIN SELECT 1, 2 INTO STRICT a, $1 FROM t; INSERT INTO t VALUES (1) RETURNING a INTO a; PERFORM 1; EXECUTE $q$x$q$ INTO a USING 1; CALL p(a);
		GET DIAGNOSTICS a := ROW_COUNT; COMMIT AND NO CHAIN; ROLLBACK; END`,
		`BEGIN RETURN NEXT 1; RETURN QUERY SELECT 1; RETURN QUERY EXECUTE 'x' USING 1; END`,
		`BEGIN new.a := old.a; RAISE INFO U&'\0061' UESCAPE '\'; RETURN new; END;`,
	}
)

// newBodyChecker returns a check that a body compiles or gets a fitting error. No body is ever run.
func newBodyChecker(tb testing.TB) func(t *testing.T, head, body string) {
	c := startServer(tb, vfs.NewMem()).connect()
	c.run("CREATE TABLE t (a int, b text)")
	return func(t *testing.T, head, body string) {
		_, err := c.query("BEGIN; CREATE FUNCTION f" + head + " LANGUAGE plpgsql AS '" + strings.ReplaceAll(body, "'", "''") + "'")
		if _, rollbackErr := c.query("ROLLBACK"); rollbackErr != nil || pgerr.Is(err, pgerr.InternalError) {
			t.Errorf("f%s AS %s: %v, %v", head, body, err, rollbackErr)
		}
	}
}

func FuzzCompilePLpgSQL(f *testing.F) {
	for _, body := range routineBodies {
		for choice := range routineHeads {
			f.Add(uint8(choice), body)
		}
	}
	check := newBodyChecker(f)
	f.Fuzz(func(t *testing.T, choice uint8, body string) {
		check(t, routineHeads[int(choice)%len(routineHeads)], body)
	})
}

// A fuzzer that changes bytes is slow to make the mistakes that people do.
func TestBodiesWithOneTokenWrongFailCleanly(t *testing.T) {
	check, token := newBodyChecker(t), regexp.MustCompile(`'[^']*'|[\w$]+|\S`)
	strays := []string{"", ";", "(", ")", ".", "[", "INTO", "$9", `U&"a"`, "'s'"}
	for _, body := range routineBodies {
		head := routineHeads[1]
		if strings.Contains(body, "RETURN new") {
			head = routineHeads[3]
		}
		for _, at := range token.FindAllStringIndex(body, -1) {
			check(t, head, body[:at[0]])
			for _, stray := range strays {
				check(t, head, body[:at[0]]+stray+" "+body[at[1]:])
			}
		}
	}
}
