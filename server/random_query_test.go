package server_test

import (
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tributarydb/tributary/fdw/pgtest"
	"github.com/tributarydb/tributary/sql/optimizer"
)

var (
	firstSeed = flag.Uint64("random.first", 1, "the first seed of TestRandomQueries")
	seedCount = flag.Uint64("random.seeds", 2, "how many seeds TestRandomQueries tries")
)

const queriesPerSeed = 40

// randomSession is a connection whose settings must not change any answer.
type randomSession struct {
	name string
	// binds is set if it sends some literals as parameters.
	binds bool
	*pgconn.PgConn
}

func connectWith(t *testing.T, url, settings string) randomSession {
	t.Helper()
	conn, err := pgconn.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close(t.Context()) })
	s := randomSession{name: settings, PgConn: conn}
	s.mustRun(t, settings)
	return s
}

func (s randomSession) mustRun(t *testing.T, statements ...string) {
	t.Helper()
	for _, sql := range statements {
		if err := s.Exec(t.Context(), sql).Close(); err != nil {
			t.Fatalf("%s: %v", sql, err)
		}
	}
}

var castLiteral = regexp.MustCompile(`'[^']*'::|[\d.]+::`)

func (s randomSession) rows(t *testing.T, sql string) ([][][]byte, error) {
	if !s.binds {
		results, err := s.Exec(t.Context(), sql).ReadAll()
		if err != nil {
			return nil, err
		}
		return results[0].Rows, nil
	}
	var params [][]byte
	sql = castLiteral.ReplaceAllStringFunc(sql, func(literal string) string {
		params = append(params, []byte(strings.Trim(literal, "':")))
		return fmt.Sprintf("$%d::", len(params))
	})
	result := s.ExecParams(t.Context(), sql, params, nil, nil, nil).Read()
	return result.Rows, result.Err
}

// answer returns a statement's rows, each as a line, and takes back what it wrote.
func (s randomSession) answer(t *testing.T, sql string) (lines []string, err error) {
	s.mustRun(t, "BEGIN")
	defer s.mustRun(t, "ROLLBACK")
	rows, err := s.rows(t, sql)
	for _, row := range rows {
		lines = append(lines, joined(len(row), func(c int) string {
			if row[c] == nil {
				return "NULL"
			}
			return string(row[c])
		}))
	}
	return lines, err
}

func TestRandomQueries(t *testing.T) {
	t.Parallel()
	postgres := connectWith(t, pgtest.New(t, pgtest.Config{Major: 16}).URL("postgres"), "SET jit = off")
	usual := openServer(t, nil).URL("postgres")
	paged := openServer(t, map[string]string{"page_rows": "4"}).URL("postgres")
	const parallel = "SET min_parallel_table_scan_size = 0; SET max_parallel_workers_per_gather = 3"
	sessions := []randomSession{
		connectWith(t, usual, "RESET ALL"), connectWith(t, paged, parallel),
		connectWith(t, paged, "SET max_parallel_workers_per_gather = 0; SET min_parallel_table_scan_size = 0"), connectWith(t, usual, "SET batch_size = 1"),
		connectWith(t, usual, "SET enable_seqscan = off; SET enable_hashjoin = off"),
		connectWith(t, usual, "SET enable_hashjoin = off; SET enable_mergejoin = off"),
		connectWith(t, paged, "SET enable_hashjoin = off; SET enable_nestloop = off; "+parallel),
	}
	sessions[1].binds = true
	for _, rule := range optimizer.RuleNames(nil) {
		sessions = append(sessions, connectWith(t, usual, "SET disabled_rules = "+rule))
	}
	for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			for _, s := range []randomSession{postgres, sessions[0], sessions[1]} {
				s.mustRun(t, "DROP TABLE IF EXISTS "+strings.Join(randomTables, ", "))
				s.mustRun(t, newSQLMaker(seed, 0).tables()...)
			}
			for shape := seed * queriesPerSeed; shape < (seed+1)*queriesPerSeed; shape++ {
				compareAnswers(t, newSQLMaker(shape, 0).statement(), postgres, sessions)
				// With other literals, it may meet the plan that was just cached.
				compareAnswers(t, newSQLMaker(shape, 1).statement(), postgres, sessions[:2])
			}
		})
	}
}

func compareAnswers(t *testing.T, sql string, postgres randomSession, sessions []randomSession) {
	want, err := postgres.answer(t, sql)
	if err != nil && strings.Contains(err.Error(), "FULL JOIN is only supported") {
		return // its planner has simplified the equality away
	} else if err != nil {
		t.Errorf("%s\nPostgreSQL: %v", sql, err)
		return
	}
	for _, s := range sessions {
		if got, err := s.answer(t, sql); err != nil || !slices.Equal(got, want) {
			same := 0
			for same < min(len(got), len(want)) && got[same] == want[same] {
				same++
			}
			t.Errorf("%s; %s\ngot %d rows (error: %v), want %d; from row %d, got %q, want %q",
				s.name, sql, len(got), err, len(want), same+1, got[same:min(same+2, len(got))], want[same:min(same+2, len(want))])
			return
		}
	}
}
