package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tributarydb/tributary/cmd/tributary-bench/lab"
	"github.com/tributarydb/tributary/cmd/tributary-bench/report"
)

// booksBalance reads all four of pgbench's tables in one statement.
const booksBalance = `SELECT a = t AND t = b AND b = h FROM (SELECT sum(abalance) a FROM pgbench_accounts) a, (SELECT sum(tbalance) t FROM pgbench_tellers) t,
	(SELECT sum(bbalance) b FROM pgbench_branches) b, (SELECT coalesce(sum(delta), 0) h FROM pgbench_history) h`

// watchBooks checks the totals again and again for some time, and calls also after each check.
func watchBooks(l *lab.Lab, ctx context.Context, p *lab.Peer, duration int, also func() error) error {
	const pause = 200 * time.Millisecond
	for end := time.Now().Add(time.Duration(duration) * time.Second); time.Now().Before(end); time.Sleep(pause) {
		if balanced, _, err := p.Query(ctx, booksBalance); err != nil {
			return err
		} else if balanced != "t" {
			return fmt.Errorf("%s: a read found that the books do not balance", p.System)
		} else if err := also(); err != nil {
			return err
		}
	}
	return nil
}

func defineRebalance(flags *flag.FlagSet) func(context.Context, *lab.Lab) error {
	b := &pgbench{scale: lab.CountFlag(flags, "scale", 4, "pgbench's scale factor"), clients: lab.CountFlag(flags, "clients", 4, "concurrent clients"), committed: map[*lab.Peer]int{}}
	duration := lab.CountFlag(flags, "seconds", 45, "how long pgbench runs, which must outlast the moves")
	return func(ctx context.Context, l *lab.Lab) error {
		ours, err := l.StartTributary(ctx)
		if err != nil {
			return err
		}
		var add []string
		for i := range 4 {
			shard, err := l.StartPostgres(ctx, map[string]string{"wal_level": "logical"})
			if err != nil {
				return err
			}
			add = append(add, fmt.Sprintf("SELECT add_shard_server('s%d', 'postgres://postgres@127.0.0.1:%d/postgres')", i, shard.Port))
		}
		if err := b.initialize(ctx, l, ours); err != nil {
			return err
		} else if err := ours.Exec(ctx, add[0], add[1], add[2], `SELECT create_distributed_table('pgbench_accounts', 'aid'), create_distributed_table('pgbench_history', 'aid'),
			create_distributed_table('pgbench_tellers', 'tid'), create_distributed_table('pgbench_branches', 'bid')`); err != nil {
			return err
		}
		return b.during(ctx, l, ours, *duration, add[3], "SELECT rebalance_table_shards()", "SELECT drain_shard_server('s0')")
	}
}

// during times some statements under pgbench and a reader of the totals.
func (b *pgbench) during(ctx context.Context, l *lab.Lab, p *lab.Peer, duration int, statements ...string) error {
	logs, err := l.TempDir()
	if err != nil {
		return err
	}
	reader, err := l.Another(ctx, p)
	if err != nil {
		return err
	}
	var result pgbenchResult
	var took time.Duration
	group, running := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		result, err = b.measure(running, p, duration, "--log", "--log-prefix", filepath.Join(logs, "log"))
		return err
	})
	group.Go(func() error { return watchBooks(l, running, reader, duration, func() error { return nil }) })
	group.Go(func() error {
		start := time.Now()
		err := p.Exec(running, statements...)
		if took = time.Since(start); err == nil && took.Seconds() > float64(duration) {
			err = fmt.Errorf("the moves took %v, and so outlasted pgbench", took)
		}
		return err
	})
	if err := group.Wait(); err != nil {
		return err
	}
	slowest, err := slowestTransaction(logs)
	if b.committed[p] += result.processed; err != nil {
		return err
	}
	l.Report.Add("add and fill a server, and drain another", report.Seconds, p.System, took.Seconds())
	l.Report.Add("pgbench", report.PerSecond, p.System, result.rate)
	l.Report.Add("slowest transaction", report.Milliseconds, p.System, slowest)
	l.Report.Add("failed transactions", report.Times, p.System, float64(result.failed))
	return b.checkBalances(ctx, p)
}

// slowestTransaction reads a folder of pgbench's logs, and returns milliseconds.
func slowestTransaction(dir string) (slowest float64, _ error) {
	files, err := os.ReadDir(dir)
	for _, file := range files {
		text, err := os.ReadFile(filepath.Join(dir, file.Name()))
		if err != nil {
			return 0, err
		}
		for line := range strings.Lines(string(text)) {
			var client, number, microseconds float64
			if _, err := fmt.Sscan(line, &client, &number, &microseconds); err == nil { // a failed one has a word there
				slowest = max(slowest, microseconds/1000)
			}
		}
	}
	return slowest, err
}
