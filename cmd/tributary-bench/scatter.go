package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"strconv"
	"time"

	"github.com/tributarydb/tributary/cmd/tributary-bench/lab"
	"github.com/tributarydb/tributary/cmd/tributary-bench/report"
)

// defineScatter makes each shard a database of one PostgreSQL, behind a link of its own. So a small machine can have many.
func defineScatter(flags *flag.FlagSet) func(context.Context, *lab.Lab) error {
	shards := lab.CountFlag(flags, "shards", 64, "shard servers")
	runs := lab.CountFlag(flags, "runs", 21, "timed runs of each query")
	return func(ctx context.Context, l *lab.Lab) error {
		const rowsEach = 100
		l.Link.Latency = cmp.Or(l.Link.Latency, 50*time.Millisecond)
		l.Report.Network = l.Link.String()
		ours, err := l.StartTributary(ctx)
		if err != nil {
			return err
		}
		host, err := l.StartPostgres(ctx, map[string]string{"max_connections": strconv.Itoa(100 + 4**shards), "max_prepared_transactions": strconv.Itoa(100 + *shards)})
		for i := 0; i < *shards && err == nil; i++ {
			err = addDatabase(l, ctx, ours, host, i)
		}
		if err == nil {
			err = ours.Exec(ctx, "CREATE TABLE t (k int PRIMARY KEY, v int)", fmt.Sprintf("INSERT INTO t SELECT n, 1 FROM generate_series(1, %d) n", rowsEach**shards),
				fmt.Sprintf("SELECT create_distributed_table('t', 'k', shard_count => %d)", *shards))
		}
		if err != nil {
			return err
		}
		type probe struct{ name, sql, want string }
		return lab.InTurn(*runs, []probe{
			{"one shard", "SELECT sum(v) FROM t WHERE k = 1", "1"},
			{fmt.Sprint(*shards, " shards"), "SELECT sum(v) FROM t", strconv.Itoa(rowsEach * *shards)},
		}, func(p probe) error {
			got, elapsed, err := ours.Query(ctx, p.sql)
			if l.Report.Add(p.name, report.Milliseconds, report.Tributary, elapsed.Seconds()*1000); err == nil && got != p.want {
				err = fmt.Errorf("%s gave %s, not %s", p.sql, got, p.want)
			}
			return err
		})
	}
}

func addDatabase(l *lab.Lab, ctx context.Context, coordinator, host *lab.Peer, number int) error {
	port, stop, err := l.Link.Relay(ctx, host.Port)
	if err != nil {
		return err
	}
	l.Defer(stop)
	return cmp.Or(host.Exec(ctx, fmt.Sprint("CREATE DATABASE s", number)),
		coordinator.Exec(ctx, fmt.Sprintf("SELECT add_shard_server('s%d', 'postgres://postgres@127.0.0.1:%d/s%[1]d?sslmode=disable')", number, port)))
}
