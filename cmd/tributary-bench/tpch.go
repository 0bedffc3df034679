package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"strconv"
	"strings"

	"github.com/tributarydb/tributary/cmd/tributary-bench/tpch"
)

func defineTPCH(flags *flag.FlagSet) func(context.Context, *lab) error {
	scale := flags.Float64("scale", 1, "the scale factor; 1 is about a gigabyte")
	runs := countFlag(flags, "runs", 5, "timed runs of each query")
	only := flags.String("queries", "", "run only these `numbers`, such as 1,6,21")
	dir := flags.String("write", "", "only write the schema, the CSV files and the queries to this `folder`")
	duckProgram := flags.String("duckdb", "duckdb", "DuckDB's command-line `program`")
	return func(ctx context.Context, l *lab) error {
		if *dir != "" {
			return tpch.Write(*dir, *scale)
		}
		queries, err := chooseQueries(*only, *scale)
		if err != nil {
			return err
		}
		data, err := l.tempDir()
		if err != nil {
			return err
		}
		log.Print("generating data")
		if err := tpch.Write(data, *scale); err != nil {
			return err
		}
		rivals, err := l.loadRivals(ctx, data)
		if err != nil {
			return err
		}
		bystanders, err := l.loadDuckDB(ctx, *duckProgram, data)
		if err != nil {
			return err
		}
		for _, q := range queries {
			if err := l.race(ctx, q.name, q.sql, *runs, rivals, bystanders...); err != nil {
				return fmt.Errorf("%s: %w", q.name, err)
			}
		}
		l.report.addGeometricMeans()
		return nil
	}
}

type namedQuery struct{ name, sql string }

func chooseQueries(list string, scale float64) (queries []namedQuery, err error) {
	var numbers []int
	for _, text := range strings.FieldsFunc(list, func(r rune) bool { return r == ',' }) {
		number, err := strconv.Atoi(text)
		if err != nil {
			return nil, fmt.Errorf("%q is not a query's number", text)
		}
		numbers = append(numbers, number)
	}
	for number := 1; list == "" && number <= tpch.Queries; number++ {
		numbers = append(numbers, number)
	}
	for _, number := range numbers {
		sql, err := tpch.Query(number, scale)
		if err != nil {
			return nil, err
		}
		queries = append(queries, namedQuery{fmt.Sprint("Q", number), sql})
	}
	return queries, nil
}

// loadRivals gives Tributary the primary keys, and PostgreSQL its other indexes too.
func (l *lab) loadRivals(ctx context.Context, dir string) ([]*peer, error) {
	ours, err := l.startTributary(ctx)
	if err != nil {
		return nil, err
	}
	theirs, err := l.startPostgres(ctx, map[string]string{"shared_buffers": "4GB", "work_mem": "512MB", "maintenance_work_mem": "1GB",
		"effective_cache_size": "8GB", "random_page_cost": "1.1", "max_wal_size": "8GB", "max_parallel_workers_per_gather": "2", "jit": "off"})
	if err != nil {
		return nil, err
	}
	if err := copyTPCH(ctx, ours, dir, "VACUUM ANALYZE"); err != nil {
		return nil, err
	}
	return []*peer{ours, theirs}, copyTPCH(ctx, theirs, dir, append([]string{tpch.Indexes, "VACUUM ANALYZE"}, warmPostgres...)...)
}

func (l *lab) loadDuckDB(ctx context.Context, program, dir string) ([]runner, error) {
	script := tpch.Schema
	for _, table := range tpch.Tables {
		script += fmt.Sprintf("COPY %s FROM '%s' (HEADER false);\n", table.Name, strings.ReplaceAll(table.Path(dir), "'", "''"))
	}
	return l.duckRunners(ctx, program, script)
}

func copyTPCH(ctx context.Context, p *peer, dir string, afterwards ...string) error {
	log.Print("loading ", p.system)
	if err := p.exec(ctx, tpch.Schema); err != nil {
		return err
	}
	for _, table := range tpch.Tables {
		file, err := os.Open(table.Path(dir))
		if err != nil {
			return err
		}
		_, err = p.conn.CopyFrom(ctx, file, "COPY "+table.Name+" FROM STDIN (FORMAT csv)")
		if err = errors.Join(err, file.Close()); err != nil {
			return fmt.Errorf("%s: loading %s: %w", p.system, table.Name, err)
		}
	}
	return p.exec(ctx, afterwards...)
}
