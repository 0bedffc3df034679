package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"time"
)

const sumOfOrders = "SELECT count(*), sum(tenant), sum(id), sum(amount), max(day), sum(length(note)) FROM orders"

func defineSpread(flags *flag.FlagSet) func(context.Context, *lab) error {
	rows := countFlag(flags, "rows", 10_000_000, "rows in the table")
	servers := countFlag(flags, "servers", 3, "PostgreSQL servers to spread it over")
	global := flags.Bool("global-key", false, "add a unique key that lacks the distribution column")
	return func(ctx context.Context, l *lab) error {
		var calls []string
		for i := range *servers { // first, so that they stop last
			shard, err := l.startShard(ctx, shardSettings)
			if err != nil {
				return err
			}
			calls = append(calls, fmt.Sprintf("SELECT add_shard_server('s%d', 'postgres://postgres@127.0.0.1:%d/postgres')", i, shard.port))
		}
		peers, err := l.startRivals(ctx, "shared_buffers=128MB")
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
		if err := errors.Join(peers[1].exec(ctx, table), peers[1].exec(ctx, indexes...), ours.exec(ctx, append(calls, table)...)); err != nil {
			return err
		} else if err := copyOrders(ctx, ours, *rows); err != nil {
			return err
		} else if err := ours.exec(ctx, indexes...); err != nil {
			return err
		} else if err := l.restartAfresh(ctx, ours); err != nil {
			return err
		}
		if err := l.timeOnce(ctx, "create_distributed_table, or COPY", peers, func(p *peer) error {
			if p != ours {
				return copyOrders(ctx, p, *rows)
			}
			return l.showingProgress(ctx, p, "SELECT create_distributed_table('orders', 'tenant')")
		}, sumOfOrders); err != nil {
			return err
		} else if err := l.race(ctx, "one tenant's orders", sumOfOrders+" WHERE tenant = 7", 3, peers); err != nil {
			return err
		}
		return l.recordFootprint(ours, "", residentPeak)
	}
}

// copyOrders makes up its rows on the way, far faster than a server can take them.
func copyOrders(ctx context.Context, p *peer, rows int) error {
	from, to := io.Pipe()
	go func() {
		var data []byte
		var err error
		for id := 1; id <= rows && err == nil; id++ {
			data = fmt.Appendf(data, "%d\t%d\t%d.%02d\t2024-%02d-%02d\torder %x\n", id*7919%10000, id, id%1000, id%97, 1+id%12, 1+id%28, uint32(id)*2654435761)
			if len(data) >= megabyte || id == rows {
				_, err = to.Write(data)
				data = data[:0]
			}
		}
		to.CloseWithError(err)
	}()
	_, err := p.conn.CopyFrom(ctx, from, "COPY orders FROM STDIN")
	return errors.Join(err, from.Close())
}

// restartAfresh leaves a server with a peak of memory that owes nothing to earlier work.
func (l *lab) restartAfresh(ctx context.Context, p *peer) error {
	if err := errors.Join(p.exec(ctx, "CHECKPOINT"), p.settle(ctx), p.conn.Close(ctx), p.stop(), p.start()); err != nil {
		return err
	}
	return errors.Join(l.connect(ctx, p), p.settle(ctx))
}

// showingProgress runs a statement, and logs what another connection sees of it.
func (l *lab) showingProgress(ctx context.Context, p *peer, sql string) error {
	watcher, err := l.another(ctx, p)
	if err != nil {
		return err
	}
	done := make(chan error, 1)
	go func() { done <- p.exec(ctx, sql) }()
	for tick := time.Tick(2 * time.Second); ; {
		select {
		case err := <-done:
			return err
		case <-tick:
			seen, _, err := watcher.query(ctx, `SELECT tuples_processed || ' rows moved' FROM pg_stat_progress_copy
				UNION ALL SELECT phase FROM pg_stat_progress_create_index`)
			if err != nil {
				return errors.Join(err, <-done)
			}
			log.Print("  ", seen)
		}
	}
}
