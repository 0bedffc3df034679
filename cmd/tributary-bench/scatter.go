package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"strconv"
	"time"
)

// defineScatter makes each shard a database of one PostgreSQL, behind a link of its own. So a small machine can have many.
func defineScatter(flags *flag.FlagSet) func(context.Context, *lab) error {
	shards := countFlag(flags, "shards", 64, "shard servers")
	runs := countFlag(flags, "runs", 21, "timed runs of each query")
	return func(ctx context.Context, l *lab) error {
		const rowsEach = 100
		l.link.Latency = cmp.Or(l.link.Latency, 50*time.Millisecond)
		l.report.Network = l.link.String()
		ours, err := l.startTributary(ctx)
		if err != nil {
			return err
		}
		host, err := l.startPostgres(ctx, map[string]string{"max_connections": strconv.Itoa(100 + 4**shards), "max_prepared_transactions": strconv.Itoa(100 + *shards)})
		for i := 0; i < *shards && err == nil; i++ {
			err = l.addDatabase(ctx, ours, host, i)
		}
		if err == nil {
			err = ours.exec(ctx, "CREATE TABLE t (k int PRIMARY KEY, v int)", fmt.Sprintf("INSERT INTO t SELECT n, 1 FROM generate_series(1, %d) n", rowsEach**shards),
				fmt.Sprintf("SELECT create_distributed_table('t', 'k', shard_count => %d)", *shards))
		}
		if err != nil {
			return err
		}
		type probe struct{ name, sql, want string }
		return inTurn(*runs, []probe{
			{"one shard", "SELECT sum(v) FROM t WHERE k = 1", "1"},
			{fmt.Sprint(*shards, " shards"), "SELECT sum(v) FROM t", strconv.Itoa(rowsEach * *shards)},
		}, func(p probe) error {
			got, elapsed, err := ours.query(ctx, p.sql)
			if l.report.add(p.name, milliseconds, tributary, elapsed.Seconds()*1000); err == nil && got != p.want {
				err = fmt.Errorf("%s gave %s, not %s", p.sql, got, p.want)
			}
			return err
		})
	}
}

func (l *lab) addDatabase(ctx context.Context, coordinator, host *peer, number int) error {
	port, stop, err := l.link.relay(ctx, host.port)
	if err != nil {
		return err
	}
	l.undo = append(l.undo, stop)
	return cmp.Or(host.exec(ctx, fmt.Sprint("CREATE DATABASE s", number)),
		coordinator.exec(ctx, fmt.Sprintf("SELECT add_shard_server('s%d', 'postgres://postgres@127.0.0.1:%d/s%[1]d?sslmode=disable')", number, port)))
}
