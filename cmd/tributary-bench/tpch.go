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

	"github.com/tributarydb/tributary/cmd/tributary-bench/lab"
	"github.com/tributarydb/tributary/cmd/tributary-bench/tpch"
)

func defineTPCH(flags *flag.FlagSet) func(context.Context, *lab.Lab) error {
	scale := flags.Float64("scale", 1, "the scale factor; 1 is about a gigabyte")
	runs := lab.CountFlag(flags, "runs", 5, "timed runs of each query")
	only := flags.String("queries", "", "run only these `numbers`, such as 1,6,21")
	dir := flags.String("write", "", "only write the schema, the CSV files and the queries to this `folder`")
	duckProgram := flags.String("duckdb", "duckdb", "DuckDB's command-line `program`")
	official := flags.String("dir", "", "take the data and the queries from this `folder`, laid out as for the experiment workload")
	servers := flags.Int("servers", 0, "distribute the tables over this many shard servers, with PostgreSQL's indexes")
	return func(ctx context.Context, l *lab.Lab) error {
		if *dir != "" {
			return tpch.Write(*dir, *scale)
		}
		data, queries, err := findTPCH(l, *official, *only, *scale)
		if err != nil {
			return err
		}
		rivals, err := loadRivals(l, ctx, data, *servers)
		if err != nil {
			return err
		}
		var bystanders []lab.Runner
		if *servers == 0 {
			if bystanders, err = loadDuckDB(l, ctx, *duckProgram, data); err != nil {
				return err
			}
		}
		for _, q := range queries {
			if err := l.Race(ctx, q.name, q.sql, *runs, rivals, bystanders...); err != nil {
				return fmt.Errorf("%s: %w", q.name, err)
			}
		}
		l.Report.AddGeometricMeans()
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

// tpchData is a folder with a CSV file for each table.
type tpchData struct {
	dir       string
	hasHeader bool
}

// findTPCH generates the data, unless a folder has it.
func findTPCH(l *lab.Lab, dir, only string, scale float64) (data tpchData, queries []namedQuery, err error) {
	if dir != "" {
		w, err := readWorkload(dir, strings.FieldsFunc(only, func(r rune) bool { return r == ',' }))
		if err != nil {
			return data, nil, err
		}
		return tpchData{dir, true}, w.queries, nil
	}
	if queries, err = chooseQueries(only, scale); err != nil {
		return data, nil, err
	} else if data.dir, err = l.TempDir(); err != nil {
		return data, nil, err
	}
	log.Print("generating data")
	return data, queries, tpch.Write(data.dir, scale)
}

var analyticSettings = map[string]string{"shared_buffers": "4GB", "work_mem": "512MB", "maintenance_work_mem": "1GB",
	"effective_cache_size": "8GB", "random_page_cost": "1.1", "max_wal_size": "8GB", "max_parallel_workers_per_gather": "2", "jit": "off"}

// loadRivals gives Tributary the primary keys, and PostgreSQL its other indexes too. So it does shard servers, which are set up like PostgreSQL.
func loadRivals(l *lab.Lab, ctx context.Context, data tpchData, servers int) ([]*lab.Peer, error) {
	ours, err := l.StartTributary(ctx)
	if err != nil {
		return nil, err
	}
	theirs, err := l.StartPostgres(ctx, analyticSettings)
	if err != nil {
		return nil, err
	}
	shards, err := l.AddShardServers(ctx, ours, servers, analyticSettings)
	if err != nil {
		return nil, err
	}
	var spread []string
	for i := 0; i < len(tpch.Tables) && servers > 0; i++ {
		if name := tpch.Tables[i].Name; name == "orders" || name == "lineitem" {
			spread = append(spread, fmt.Sprintf("SELECT create_distributed_table('%s', '%c_orderkey')", name, name[0]))
		} else {
			spread = append(spread, fmt.Sprintf("SELECT create_reference_table('%s')", name))
		}
	}
	if servers > 0 {
		spread = append(spread, tpch.Indexes)
	}
	if err := copyTPCH(ctx, ours, data, append(spread, "VACUUM ANALYZE")...); err != nil {
		return nil, err
	} else if err := lab.SettleAll(ctx, shards...); err != nil {
		return nil, err
	}
	return []*lab.Peer{ours, theirs}, copyTPCH(ctx, theirs, data, append([]string{tpch.Indexes, "VACUUM ANALYZE"}, warmPostgres...)...)
}

func loadDuckDB(l *lab.Lab, ctx context.Context, program string, data tpchData) ([]lab.Runner, error) {
	script := tpch.Schema
	for _, table := range tpch.Tables {
		script += fmt.Sprintf("COPY %s FROM '%s' (HEADER %t);\n", table.Name, strings.ReplaceAll(table.Path(data.dir), "'", "''"), data.hasHeader)
	}
	return l.DuckRunners(ctx, program, script)
}

func copyTPCH(ctx context.Context, p *lab.Peer, data tpchData, afterwards ...string) error {
	log.Print("loading ", p.System)
	if err := p.Exec(ctx, tpch.Schema); err != nil {
		return err
	}
	for _, table := range tpch.Tables {
		file, err := os.Open(table.Path(data.dir))
		if err != nil {
			return err
		}
		_, err = p.Conn.CopyFrom(ctx, file, fmt.Sprintf("COPY %s FROM STDIN (FORMAT csv, HEADER %t)", table.Name, data.hasHeader))
		if err = errors.Join(err, file.Close()); err != nil {
			return fmt.Errorf("%s: loading %s: %w", p.System, table.Name, err)
		}
	}
	return p.Exec(ctx, afterwards...)
}
