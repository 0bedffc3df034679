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

Starts a coordinator and three shard servers in a temporary directory, and spreads two tables over them.
It shows where queries run, and times one with asynchronous scans off and on. It then stays up for psql.

  --shard URL   use a real server, such as postgres://user:password@host:5432/database, which needs
                max_prepared_transactions; the demo makes schemas of its own there, and drops them at the end
  --exit        exit after the queries
`

const (
	demoSchema = `CREATE TABLE customers (id int PRIMARY KEY, email text UNIQUE);
CREATE TABLE orders (customer int REFERENCES customers, id int, region int, amount numeric(10, 2), PRIMARY KEY (customer, id));
INSERT INTO customers SELECT n, n || '@example.org' FROM generate_series(0, 999) n;
INSERT INTO orders SELECT n % 1000, n, n % 4, n % 9973 * 0.01 FROM generate_series(1, 100000) n`
	demoSpread = `SELECT create_distributed_table('customers', 'id');
SELECT create_distributed_table('orders', 'customer')`
	demoServers       = "SELECT server_name, shards, rows FROM pg_shard_servers ORDER BY 1"
	demoCustomerQuery = "SELECT email, sum(amount) FROM customers c JOIN orders ON customer = c.id WHERE c.id = 7 GROUP BY email"
	demoQuery         = "SELECT region, count(*) AS orders, sum(amount) AS total FROM orders GROUP BY region ORDER BY region"
)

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
	want, err := c.spread(ctx)
	if err != nil {
		return err
	} else if err := c.compareAsync(ctx, want, len(urls) == 0); err != nil || *exit {
		return err
	}
	fmt.Printf("\nThe servers stay up until you press Ctrl-C. Connect with:\n  %s\n",
		psqlCommand(c.coordinator, filepath.Join(c.dir, "coordinator"), demoDatabase))
	<-ctx.Done()
	return nil
}

// spread loads the tables and distributes them. It returns the answer to demoQuery from before that.
func (c *cluster) spread(ctx context.Context) (answer []string, err error) {
	fmt.Printf("Two ordinary tables:\n\n%s;\n\nSpread over %d servers, with their keys:\n\n", demoSchema, len(c.urls))
	if answer, err = query(ctx, c.conn, demoSchema+";"+demoQuery); err != nil {
		return nil, err
	}
	for i, url := range c.urls {
		name := fmt.Sprint("shard", i+1)
		fmt.Printf("SELECT add_shard_server('%s', 'postgres://...');\n", name)
		if _, err := c.conn.ExecParams(ctx, "SELECT add_shard_server($1, $2)", [][]byte{[]byte(name), []byte(url)}, nil, nil, nil).Close(); err != nil {
			return nil, err
		}
	}
	fmt.Printf("%s;\n%s;\n", demoSpread, demoServers)
	servers, err := query(ctx, c.conn, demoSpread+";"+demoServers)
	if err != nil {
		return nil, err
	} else if err := printTable(servers); err != nil {
		return nil, err
	}
	plan, err := query(ctx, c.conn, "EXPLAIN (COSTS OFF) "+demoCustomerQuery)
	if err == nil {
		fmt.Printf("\nA query about one customer goes whole to one shard:\n\n%s;\n  %s\n", demoCustomerQuery, strings.Join(plan[1:], "\n  "))
	}
	return answer, err
}

func (c *cluster) compareAsync(ctx context.Context, want []string, embedded bool) error {
	fmt.Printf("\nOne about all of them runs on every server:\n\n%s;\n", demoQuery)
	if embedded {
		fmt.Printf("\nTo stand in for distant or busy servers, each now answers %v late.\n", shardDelay)
	}
	// The snapshots are taken first, so that only the scans are timed.
	if _, err := query(ctx, c.conn, "BEGIN ISOLATION LEVEL REPEATABLE READ;"+demoQuery); err != nil {
		return err
	}
	var times [2]time.Duration
	for i, setting := range []string{"off", "on"} {
		set := "SET enable_async_append = " + setting
		plan, err := query(ctx, c.conn, set+"; EXPLAIN (COSTS OFF) "+demoQuery)
		if err != nil {
			return err
		}
		start := time.Now()
		c.distant.Store(true)
		answer, err := query(ctx, c.conn, demoQuery)
		c.distant.Store(false)
		if times[i] = time.Since(start); err != nil {
			return err
		} else if !slices.Equal(answer, want) {
			return fmt.Errorf("the answer was %q, and is now %q", want, answer)
		}
		fmt.Printf("\n%s;\n  %s\nTime: %d ms\n", set, strings.Join(plan[1:], "\n  "), times[i].Milliseconds())
	}
	fmt.Println("\nBoth gave what the ordinary table did:")
	if err := printTable(want); err != nil {
		return err
	}
	fmt.Printf("\nWaiting for the servers together, not in turn, was %.1fx as fast.\n", times[0].Seconds()/times[1].Seconds())
	return c.conn.Exec(ctx, "COMMIT").Close()
}

func printTable(lines []string) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	if _, err := fmt.Fprintln(table, strings.Join(lines, "\t\n")+"\t"); err != nil {
		return err
	}
	return table.Flush()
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
