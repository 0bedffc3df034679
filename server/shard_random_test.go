package server_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tributarydb/tributary/fdw/pgtest"
	"github.com/tributarydb/tributary/sql/parser"
)

func TestRandomQueriesOnShards(t *testing.T) {
	t.Parallel()
	postgres := connectWith(t, pgtest.New(t, pgtest.Config{Major: 16}).URL("postgres"), "SET jit = off")
	url, layout := openServer(t, nil).URL("postgres"), newShardedLayout(t, unlikeShards(t))
	sessions := []randomSession{
		connectWith(t, url, "RESET ALL"), connectWith(t, url, "SET min_parallel_table_scan_size = 0"),
		connectWith(t, url, "SET default_transaction_isolation = 'repeatable read'"),
		connectWith(t, url, "SET disabled_rules = push_remote_work"),
	}
	sessions[1].binds = true
	for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			script := append([]string{"DROP TABLE IF EXISTS " + strings.Join(randomTables, ", ")}, newSQLMaker(seed, 0).tables()...)
			statements, err := parser.Parse(strings.Join(script, ";"))
			postgres.mustRun(t, script...)
			if err != nil {
				t.Fatal(err)
			}
			for _, statement := range statements {
				layout.Before(t.Context(), statement)
				sessions[0].mustRun(t, deparse(statement.Node))
				if err := layout.After(t.Context(), sessions[0].PgConn, statement); err != nil {
					t.Fatal(err)
				}
			}
			for shape := seed * queriesPerSeed; shape < (seed+1)*queriesPerSeed; shape++ {
				compareAnswers(t, newSQLMaker(shape, 0).statement(), postgres, sessions)
			}
		})
	}
}
