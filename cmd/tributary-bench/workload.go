package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tributarydb/tributary/cmd/tributary-bench/events"
	"github.com/tributarydb/tributary/cmd/tributary-bench/lab"
	"github.com/tributarydb/tributary/cmd/tributary-bench/report"
)

// workload is a folder with schema.sql, a CSV file with a header for each table, and queries/NAME.sql.
type workload struct {
	schema  string
	files   map[string]string // by table
	queries []namedQuery
	// headless is set if the files have no header after all.
	headless bool
}

func defineWorkload(flags *flag.FlagSet) func(context.Context, *lab.Lab) error {
	dir := flags.String("dir", "", "the `folder` with schema.sql, TABLE.csv for each table, and queries/NAME.sql")
	race := defineRace(flags)
	return func(ctx context.Context, l *lab.Lab) error { return race(ctx, l, *dir) }
}

func defineEvents(flags *flag.FlagSet) func(context.Context, *lab.Lab) error {
	rows := lab.CountFlag(flags, "rows", 4_000_000, "events")
	keep := flags.String("write", "", "only write the workload into this empty `folder`")
	race := defineRace(flags)
	return func(ctx context.Context, l *lab.Lab) error {
		if *keep != "" {
			return events.Write(*keep, *rows)
		}
		dir, err := l.TempDir()
		if err == nil {
			err = events.Write(dir, *rows)
		}
		if err != nil {
			return err
		}
		return race(ctx, l, dir)
	}
}

// defineRace returns the function that runs the workload in a folder on Tributary and DuckDB.
func defineRace(flags *flag.FlagSet) func(ctx context.Context, l *lab.Lab, dir string) error {
	runs := lab.CountFlag(flags, "runs", 5, "timed runs of each query")
	only := flags.String("queries", "", "run only these `names`, such as 04,35")
	program := flags.String("duckdb", "duckdb", "DuckDB's command-line `program`")
	return func(ctx context.Context, l *lab.Lab, dir string) error {
		w, err := readWorkload(dir, strings.FieldsFunc(*only, func(r rune) bool { return r == ',' }))
		if err != nil {
			return err
		}
		duck, err := l.StartDuckDB(ctx, *program)
		if err != nil {
			return err
		}
		ours, err := l.StartTributary(ctx)
		if err == nil {
			err = w.load(ctx, ours, duck)
		}
		for i := 0; i < len(w.queries) && err == nil; i++ {
			err = raceDuckDB(l, ctx, w.queries[i], *runs, ours, duck)
		}
		if err == nil {
			l.Report.AddGeometricMeans()
		}
		return err
	}
}

func readWorkload(dir string, only []string) (*workload, error) {
	schema, err := os.ReadFile(filepath.Join(dir, "schema.sql"))
	if err != nil {
		return nil, fmt.Errorf("--dir must name a workload's folder: %w", err)
	}
	w := &workload{schema: string(schema), files: map[string]string{}}
	tables, tablesErr := os.ReadDir(dir)
	queries, err := os.ReadDir(filepath.Join(dir, "queries"))
	err = errors.Join(tablesErr, err)
	for _, file := range tables {
		if table, ok := strings.CutSuffix(file.Name(), ".csv"); ok && err == nil {
			w.files[`"`+strings.ReplaceAll(table, `"`, `""`)+`"`], err = filepath.Abs(filepath.Join(dir, file.Name()))
		}
	}
	for _, file := range queries {
		if name, ok := strings.CutSuffix(file.Name(), ".sql"); ok && err == nil && (len(only) == 0 || slices.Contains(only, name)) {
			var sql []byte
			sql, err = os.ReadFile(filepath.Join(dir, "queries", file.Name()))
			w.queries = append(w.queries, namedQuery{name, string(sql)})
		}
	}
	if err == nil && len(w.queries) == 0 {
		err = fmt.Errorf("there is no such query in %s", filepath.Join(dir, "queries"))
	}
	return w, err
}

// load has DuckDB divide integers, order NULLs and read a quoted empty string as PostgreSQL does.
func (w *workload) load(ctx context.Context, ours *lab.Peer, duck *lab.DuckShell) error {
	log.Print("loading")
	script := "SET threads = 2; SET integer_division = true; SET default_null_order = 'postgres';\n.mode jsonlines\n" + w.schema + ";\n"
	statements := []string{w.schema}
	for table, file := range w.files {
		from := "COPY " + table + " FROM '" + strings.ReplaceAll(file, "'", "''") + "' "
		script, statements = script+from+"(HEADER, ALLOW_QUOTED_NULLS false);\n", append(statements, from+"(FORMAT csv, HEADER)")
	}
	_, err := duck.Run(script)
	return errors.Join(err, ours.Exec(ctx, append(statements, "VACUUM ANALYZE")...))
}

// raceDuckDB checks a query's answer in a first run, and then times it on both.
func raceDuckDB(l *lab.Lab, ctx context.Context, q namedQuery, runs int, ours *lab.Peer, duck *lab.DuckShell) error {
	log.Print("timing ", q.name)
	results, err := ours.Conn.Exec(ctx, q.sql).ReadAll()
	if err != nil {
		return fmt.Errorf("%s: %w", q.name, err)
	}
	var want []string
	if _, err := duck.Each(q.sql, func(line string) { want = append(want, line) }); err != nil {
		return err
	}
	want = slices.DeleteFunc(want, func(line string) bool { return line == "{" }) // what it prints for no rows
	got := results[len(results)-1].Rows
	if len(got) != len(want) {
		return fmt.Errorf("%s: %s gave %d rows, and %s %d", q.name, report.Tributary, len(got), report.DuckDB, len(want))
	}
	for i, row := range got {
		if !sameRow(row, want[i]) {
			return fmt.Errorf("%s, row %d: %s gave %q, and %s %s", q.name, i+1, report.Tributary, row, report.DuckDB, want[i])
		}
	}
	timed := func(sql string) (time.Duration, error) {
		_, elapsed, err := ours.Query(ctx, sql)
		return elapsed, err
	}
	return lab.InTurn(runs, []lab.Runner{{System: report.Tributary, Run: timed}, {System: report.DuckDB, Run: duck.Run}}, func(r lab.Runner) error {
		elapsed, err := r.Run(q.sql)
		l.Report.Add(q.name, report.Milliseconds, r.System, elapsed.Seconds()*1000)
		return err
	})
}

// sameRow compares a row with a JSON object, whose keys may repeat. DuckDB divides in floating point, so numbers need only be close.
func sameRow(row [][]byte, object string) bool {
	tokens := json.NewDecoder(strings.NewReader(object))
	tokens.UseNumber()
	_, err := tokens.Token()
	for _, got := range row {
		_, keyErr := tokens.Token()
		want, valueErr := tokens.Token()
		if errors.Join(err, keyErr, valueErr) != nil || (got == nil) != (want == nil) || got != nil && !sameValue(string(got), fmt.Sprint(want)) {
			return false
		}
	}
	return !tokens.More()
}

func sameValue(got, want string) bool {
	a, aErr := strconv.ParseFloat(got, 64)
	b, bErr := strconv.ParseFloat(want, 64)
	return got == want || aErr == nil && bErr == nil && math.Abs(a-b) <= 1e-9*max(1, math.Abs(b))
}
