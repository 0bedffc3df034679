package main

import (
	"context"
	"flag"
	"fmt"
	"log"

	"github.com/tributarydb/tributary/cmd/tributary-bench/lab"
	"github.com/tributarydb/tributary/cmd/tributary-bench/report"
)

const scanPartitions = 4

var scanQueries = []struct{ name, sql string }{
	{"sum, one table", "SELECT sum(a) FROM t"},
	{"sum, 4 partitions", "SELECT sum(a) FROM parted"},
	{"unclustered filter", "SELECT count(*), max(a) FROM t WHERE b = 137"},
	{"1,000 groups", "SELECT b, count(*), sum(a) FROM t GROUP BY b"},
}

// Scans of a large table go through a small ring of buffers, so they would never fill shared_buffers.
var warmPostgres = []string{"CHECKPOINT", "CREATE EXTENSION pg_prewarm",
	"SELECT pg_prewarm(oid) FROM pg_class WHERE relkind IN ('r', 'i') AND relnamespace = 'public'::regnamespace"}

func defineScan(flags *flag.FlagSet) func(context.Context, *lab.Lab) error {
	rows := lab.CountFlag(flags, "rows", 8_000_000, "rows in each table")
	runs := lab.CountFlag(flags, "runs", 9, "timed runs of each query")
	duckProgram := flags.String("duckdb", "duckdb", "DuckDB's command-line `program`")
	return func(ctx context.Context, l *lab.Lab) error {
		peers, err := l.StartRivals(ctx)
		if err != nil {
			return err
		}
		for _, p := range peers {
			log.Print("loading ", p.System)
			if err := loadScanTables(ctx, p, *rows); err != nil {
				return err
			}
		}
		duck, err := l.DuckRunners(ctx, *duckProgram, fmt.Sprintf(
			"CREATE TABLE t AS SELECT n::int AS a, (n * 2654435761 %% 4294967291 %% 1000)::int AS b FROM generate_series(1, %d) g(n); CREATE TABLE parted AS FROM t;", *rows))
		if err != nil {
			return err
		}
		for _, q := range scanQueries {
			if err := l.Race(ctx, q.name, q.sql, *runs, peers, duck...); err != nil {
				return err
			}
		}
		return nil
	}
}

func loadScanTables(ctx context.Context, p *lab.Peer, rows int) error {
	script := []string{"CREATE TABLE t (a int, b int)", "CREATE TABLE parted (a int, b int) PARTITION BY RANGE (a)"}
	step := rows/scanPartitions + 1
	for i := range scanPartitions {
		script = append(script, fmt.Sprintf("CREATE TABLE part%d PARTITION OF parted FOR VALUES FROM (%d) TO (%d)", i, i*step, (i+1)*step))
	}
	for _, table := range []string{"t", "parted"} {
		// b is scrambled, so that no page can be skipped and the filter's matches follow no short cycle.
		script = append(script, fmt.Sprintf("INSERT INTO %s SELECT n, n::bigint * 2654435761 %% 4294967291 %% 1000 FROM generate_series(1, %d) n", table, rows))
	}
	script = append(script, "VACUUM ANALYZE")
	if p.System == report.Postgres {
		script = append(script, warmPostgres...)
	}
	return p.Exec(ctx, script...)
}
