package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"strconv"
	"time"

	"github.com/tributarydb/tributary/cmd/tributary-bench/lab"
	"github.com/tributarydb/tributary/cmd/tributary-bench/report"
)

func defineAsync(flags *flag.FlagSet) func(context.Context, *lab.Lab) error {
	shards := lab.CountFlag(flags, "shards", 8, "PostgreSQL servers to use as shards")
	rows := lab.CountFlag(flags, "rows", 1000, "rows on each shard")
	delay := flags.Duration("delay", 500*time.Millisecond, "how long each shard sleeps")
	runs := lab.CountFlag(flags, "runs", 5, "timed runs of each query")
	return func(ctx context.Context, l *lab.Lab) error {
		coordinators, err := l.StartRivals(ctx)
		if err != nil {
			return err
		}
		// In the table mixed, the last shard does not sleep.
		script := []string{"CREATE EXTENSION postgres_fdw",
			"CREATE TABLE slow (shard int, n int) PARTITION BY LIST (shard)",
			"CREATE TABLE mixed (shard int, n int) PARTITION BY LIST (shard)"}
		for i := 1; i <= *shards; i++ {
			log.Print("starting shard ", i)
			shard, err := l.StartShard(ctx, nil)
			if err != nil {
				return err
			}
			if err := shard.Exec(ctx,
				fmt.Sprintf("CREATE TABLE fast AS SELECT %d AS shard, n FROM generate_series(1, %d) n", i, *rows),
				fmt.Sprintf("CREATE VIEW slow AS SELECT fast.* FROM pg_sleep(%g), fast", delay.Seconds())); err != nil {
				return err
			}
			script = append(script, attachShard(i, shard.Port, i == *shards))
		}
		for _, setting := range []string{"off", "on"} {
			script = append(script, "SET enable_async_append = "+setting)
			if err := lab.InTurn(1, coordinators, func(p *lab.Peer) error { return p.Exec(ctx, script...) }); err != nil {
				return err
			}
			script = nil
			if err := l.Race(ctx, "all shards slow, async "+setting, "SELECT shard, n FROM slow", *runs, coordinators); err != nil {
				return err
			}
		}
		return lab.InTurn(*runs, coordinators, func(p *lab.Peer) error { return timeFirstRow(l, ctx, p, *shards, *shards**rows) })
	}
}

func attachShard(i, port int, fast bool) string {
	mixedSource := "slow"
	if fast {
		mixedSource = "fast"
	}
	return fmt.Sprintf(`CREATE SERVER s%[1]d FOREIGN DATA WRAPPER postgres_fdw
			OPTIONS (host '127.0.0.1', port '%[2]d', dbname 'postgres', async_capable 'true', fetch_size '10000');
		CREATE USER MAPPING FOR CURRENT_USER SERVER s%[1]d OPTIONS (user 'postgres');
		CREATE FOREIGN TABLE slow%[1]d PARTITION OF slow FOR VALUES IN (%[1]d) SERVER s%[1]d OPTIONS (table_name 'slow');
		CREATE FOREIGN TABLE mixed%[1]d PARTITION OF mixed FOR VALUES IN (%[1]d) SERVER s%[1]d OPTIONS (table_name '%[3]s')`,
		i, port, mixedSource)
}

func timeFirstRow(l *lab.Lab, ctx context.Context, p *lab.Peer, fastShard, wantRows int) error {
	start, rows := time.Now(), 0
	result := p.Conn.ExecParams(ctx, "SELECT shard, n FROM mixed", nil, nil, nil, nil)
	for ; result.NextRow(); rows++ {
		if rows > 0 {
			continue
		}
		l.Report.Add("last shard fast, first row", report.Milliseconds, p.System, time.Since(start).Seconds()*1000)
		share := 0.0
		if string(result.Values()[0]) == strconv.Itoa(fastShard) {
			share = 100
		}
		l.Report.Add("that row is the fast shard's", report.Percent, p.System, share)
	}
	_, err := result.Close()
	if err == nil && rows != wantRows {
		err = fmt.Errorf("%s returned %d rows, not %d", p.System, rows, wantRows)
	}
	return err
}
