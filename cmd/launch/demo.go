package launch

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tributarydb/tributary/exec/heap"
)

const demoHelp = `Usage: tributary demo [--shard URL]... [--exit]

Starts a coordinator and three shards in a temporary directory, loads a table that is partitioned
across them, and runs one query with asynchronous scans off and on. It then stays up for psql.

  --shard URL   use a real server as a shard, such as postgres://user:password@host:5432/database;
                the demo makes a schema of its own there, and drops it at the end
  --exit        exit after the query
`

const demoQuery = "SELECT region, count(*) AS orders, sum(amount) AS total FROM orders GROUP BY region ORDER BY region"

func demo(ctx context.Context, args []string) (err error) {
	var urls []string
	flags := flag.NewFlagSet("demo", flag.ContinueOnError)
	flags.Func("shard", "", func(url string) error {
		urls = append(urls, url)
		return nil
	})
	exit := flags.Bool("exit", false, "")
	if err := parseFlags(flags, demoHelp, args); err != nil {
		return err
	}

	heap.TuneCollector()
	var c cluster
	defer func() { err = errors.Join(err, c.close()) }()
	if err := c.start(ctx, urls); err != nil {
		return err
	}
	fmt.Printf("The table orders has %d rows in a local partition, and as many on each of %d shards.\n", rowsPerPartition, c.shards)
	fmt.Printf("To stand in for distant or busy servers, each shard serves its rows through a view that calls pg_sleep(%g).\n\n%s;\n",
		shardDelay.Seconds(), demoQuery)
	if err := compareAsync(ctx, c.conn); err != nil || *exit {
		return err
	}
	fmt.Printf("\nThe servers stay up until you press Ctrl-C. Connect with:\n  %s\n", psqlCommand(c.coordinator, filepath.Join(c.dir, "coordinator")))
	<-ctx.Done()
	return nil
}

func compareAsync(ctx context.Context, conn *pgconn.PgConn) error {
	// An embedded shard cannot export a snapshot, so at READ COMMITTED its scan starts with the statement, to take one.
	if _, err := query(ctx, conn, "SET default_transaction_isolation = 'repeatable read'"); err != nil {
		return err
	}
	var answers [2][]string
	var times [2]time.Duration
	for i, setting := range []string{"off", "on"} {
		set := "SET enable_async_append = " + setting
		plan, err := query(ctx, conn, set+"; EXPLAIN (COSTS OFF) "+demoQuery)
		if err != nil {
			return err
		}
		start := time.Now()
		if answers[i], err = query(ctx, conn, demoQuery); err != nil {
			return err
		}
		times[i] = time.Since(start)
		fmt.Printf("\n%s;\n  %s\nTime: %d ms\n", set, strings.Join(plan[1:], "\n  "), times[i].Milliseconds())
	}
	if !slices.Equal(answers[0], answers[1]) {
		return fmt.Errorf("the answers differ: %q and %q", answers[0], answers[1])
	}
	fmt.Println("\nBoth gave:")
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	if _, err := fmt.Fprintln(table, strings.Join(answers[0], "\t\n")+"\t"); err != nil {
		return err
	}
	if err := table.Flush(); err != nil {
		return err
	}
	fmt.Printf("\nWaiting for the shards together, not in turn, was %.1fx as fast.\n", times[0].Seconds()/times[1].Seconds())
	return nil
}

// query returns the header and rows of the last statement in sql, with tabs between the columns.
func query(ctx context.Context, conn *pgconn.PgConn, sql string) ([]string, error) {
	results, err := conn.Exec(ctx, sql).ReadAll()
	if err != nil {
		return nil, err
	}
	last := results[len(results)-1]
	var cells []string
	for _, field := range last.FieldDescriptions {
		cells = append(cells, field.Name)
	}
	lines := []string{strings.Join(cells, "\t")}
	for _, row := range last.Rows {
		for i, value := range row {
			cells[i] = string(value)
		}
		lines = append(lines, strings.Join(cells, "\t"))
	}
	return lines, nil
}
