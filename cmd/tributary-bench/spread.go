package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"time"

	"github.com/tributarydb/tributary/cmd/tributary-bench/lab"
)

const sumOfOrders = "SELECT count(*), sum(tenant), sum(id), sum(amount), max(day), sum(length(note)) FROM orders"

func defineSpread(flags *flag.FlagSet) func(context.Context, *lab.Lab) error {
	rows := lab.CountFlag(flags, "rows", 10_000_000, "rows in the table")
	servers := lab.CountFlag(flags, "servers", 3, "PostgreSQL servers to spread it over")
	global := flags.Bool("global-key", false, "add a unique key that lacks the distribution column")
	return func(ctx context.Context, l *lab.Lab) error {
		var calls []string
		for i := range *servers { // first, so that they stop last
			shard, err := l.StartShard(ctx, shardSettings)
			if err != nil {
				return err
			}
			calls = append(calls, fmt.Sprintf("SELECT add_shard_server('s%d', 'postgres://postgres@127.0.0.1:%d/postgres')", i, shard.Port))
		}
		peers, err := l.StartRivals(ctx, "shared_buffers=128MB")
		if err != nil {
			return err
		}
		ours := peers[0]
		const table = "CREATE TABLE orders (tenant int, id bigint, amount numeric(10, 2), day date, note text)"
		indexes := []string{"ALTER TABLE orders ADD PRIMARY KEY (tenant, id)", "CREATE INDEX ON orders (day)"}
		if *global {
			indexes = append(indexes, "CREATE UNIQUE INDEX ON orders (id)")
		}
		log.Print("loading the local table")
		if err := errors.Join(peers[1].Exec(ctx, table), peers[1].Exec(ctx, indexes...), ours.Exec(ctx, append(calls, table)...)); err != nil {
			return err
		} else if err := copyOrders(ctx, ours, *rows); err != nil {
			return err
		} else if err := ours.Exec(ctx, indexes...); err != nil {
			return err
		} else if err := restartAfresh(l, ctx, ours); err != nil {
			return err
		}
		if err := l.TimeOnce(ctx, "create_distributed_table, or COPY", peers, func(p *lab.Peer) error {
			if p != ours {
				return copyOrders(ctx, p, *rows)
			}
			return showingProgress(l, ctx, p, "SELECT create_distributed_table('orders', 'tenant')")
		}, sumOfOrders); err != nil {
			return err
		} else if err := l.Race(ctx, "one tenant's orders", sumOfOrders+" WHERE tenant = 7", 3, peers); err != nil {
			return err
		}
		return l.RecordFootprint(ours, "", lab.ResidentPeak)
	}
}

// copyOrders makes up its rows on the way, far faster than a server can take them.
func copyOrders(ctx context.Context, p *lab.Peer, rows int) error {
	from, to := io.Pipe()
	go func() {
		var data []byte
		var err error
		for id := 1; id <= rows && err == nil; id++ {
			data = fmt.Appendf(data, "%d\t%d\t%d.%02d\t2024-%02d-%02d\torder %x\n", id*7919%10000, id, id%1000, id%97, 1+id%12, 1+id%28, uint32(id)*2654435761)
			if len(data) >= lab.Megabyte || id == rows {
				_, err = to.Write(data)
				data = data[:0]
			}
		}
		to.CloseWithError(err)
	}()
	_, err := p.Conn.CopyFrom(ctx, from, "COPY orders FROM STDIN")
	return errors.Join(err, from.Close())
}

// restartAfresh leaves a server with a peak of memory that owes nothing to earlier work.
func restartAfresh(l *lab.Lab, ctx context.Context, p *lab.Peer) error {
	if err := errors.Join(p.Exec(ctx, "CHECKPOINT"), p.Settle(ctx), p.Conn.Close(ctx), p.Stop(), p.Start()); err != nil {
		return err
	}
	return errors.Join(l.Connect(ctx, p), p.Settle(ctx))
}

// showingProgress runs a statement, and logs what another connection sees of it.
func showingProgress(l *lab.Lab, ctx context.Context, p *lab.Peer, sql string) error {
	watcher, err := l.Another(ctx, p)
	if err != nil {
		return err
	}
	done := make(chan error, 1)
	go func() { done <- p.Exec(ctx, sql) }()
	for tick := time.Tick(2 * time.Second); ; {
		select {
		case err := <-done:
			return err
		case <-tick:
			seen, _, err := watcher.Query(ctx, `SELECT tuples_processed || ' rows moved' FROM pg_stat_progress_copy
				UNION ALL SELECT phase FROM pg_stat_progress_create_index`)
			if err != nil {
				return errors.Join(err, <-done)
			}
			log.Print("  ", seen)
		}
	}
}
