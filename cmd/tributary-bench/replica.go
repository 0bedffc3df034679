package main

import (
	"context"
	"flag"
	"fmt"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tributarydb/tributary/cmd/tributary-bench/lab"
	"github.com/tributarydb/tributary/cmd/tributary-bench/report"
)

// replicaBench has Tributary subscribe to a PostgreSQL.
type replicaBench struct {
	*lab.Lab
	*pgbench
	source, ours *lab.Peer
}

func defineReplica(flags *flag.FlagSet) func(context.Context, *lab.Lab) error {
	bench := pgbenchFlags(flags)
	duration := lab.CountFlag(flags, "seconds", 20, "how long pgbench runs on the source")
	rows := lab.CountFlag(flags, "rows", 5_000_000, "rows in one large transaction")
	return func(ctx context.Context, l *lab.Lab) (err error) {
		b := &replicaBench{Lab: l, pgbench: bench}
		if b.source, err = l.StartPostgres(ctx, map[string]string{"wal_level": "logical", "shared_buffers": "1GB", "max_wal_size": "8GB"}); err != nil {
			return err
		} else if b.ours, err = l.StartTributary(ctx); err != nil {
			return err
		} else if err := b.firstCopy(ctx); err != nil {
			return err
		} else if err := b.follow(ctx, *duration); err != nil {
			return err
		}
		return b.largeTransaction(ctx, *rows)
	}
}

func awaitAnswer(p *lab.Peer, ctx context.Context, condition string) error {
	for {
		if answer, _, err := p.Query(ctx, condition); err != nil || answer == "t" {
			return err
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// firstCopy races PostgreSQL's own subscriber, which is then taken out of the way.
func (b *replicaBench) firstCopy(ctx context.Context) error {
	theirs, err := b.StartPostgres(ctx, map[string]string{"shared_buffers": "1GB", "max_wal_size": "8GB", "wal_retrieve_retry_interval": "100ms"})
	if err != nil {
		return err
	} else if err := b.initialize(ctx, b.Lab, b.source); err != nil {
		return err
	} else if err := b.source.Exec(ctx, "CREATE TABLE large (id int PRIMARY KEY, note text)", "CREATE PUBLICATION bench FOR ALL TABLES"); err != nil {
		return err
	}
	peers := []*lab.Peer{b.ours, theirs}
	for _, p := range peers {
		if _, err := b.command(ctx, p, "-i", "-I", "tp"); err != nil {
			return err
		} else if err := p.Exec(ctx, "CREATE TABLE large (id int PRIMARY KEY, note text)"); err != nil {
			return err
		}
	}
	if err := b.TimeOnce(ctx, "first copy", peers, func(p *lab.Peer) error {
		if err := p.Exec(ctx, fmt.Sprintf("CREATE SUBSCRIPTION bench_%d CONNECTION 'host=127.0.0.1 port=%d user=postgres' PUBLICATION bench", p.Port, b.source.Port)); err != nil {
			return err
		}
		return awaitAnswer(p, ctx, "SELECT bool_and(srsubstate IN ('s', 'r')) FROM pg_subscription_rel")
	}, "SELECT count(*), sum(aid) FROM pgbench_accounts"); err != nil {
		return err
	}
	return theirs.Exec(ctx, fmt.Sprint("DROP SUBSCRIPTION bench_", theirs.Port))
}

// follow measures the lag by the age of the newest row of the history, and so does not take the replica's word for it.
func (b *replicaBench) follow(ctx context.Context, duration int) error {
	var result pgbenchResult
	var worst float64
	group, running := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		result, err = b.run(running, b.source, tpcb, "prepared", duration+1)
		return err
	})
	group.Go(func() error {
		return watchBooks(b.Lab, running, b.ours, duration, func() error {
			age, _, err := b.ours.Query(running, "SELECT coalesce(extract(epoch FROM (now() AT TIME ZONE 'UTC') - max(mtime)), 0) FROM pgbench_history")
			if err != nil {
				return err
			}
			lag, err := strconv.ParseFloat(age, 64)
			if worst = max(worst, lag); err != nil {
				return err
			}
			return lab.InTurn(1, []*lab.Peer{b.ours, b.source}, func(p *lab.Peer) error {
				_, took, err := p.Query(running, "SELECT sum(abalance) FROM pgbench_accounts")
				b.Report.Add("a sum, while changes stream in", report.Milliseconds, p.System, took.Seconds()*1000)
				return err
			})
		})
	})
	if err := group.Wait(); err != nil {
		return err
	}
	b.Report.Add("pgbench on the source", report.PerSecond, report.Postgres, result.rate)
	b.Report.Add("greatest lag", report.Milliseconds, report.Tributary, worst*1000)
	if err := awaitAnswer(b.ours, ctx, fmt.Sprintf("SELECT count(*) >= %d FROM pgbench_history", result.processed)); err != nil {
		return err
	}
	b.committed[b.ours] = result.processed
	return b.checkBalances(ctx, b.ours)
}

func (b *replicaBench) largeTransaction(ctx context.Context, rows int) error {
	if err := b.RecordFootprint(b.ours, "before the large transaction: ", lab.ResidentPeak); err != nil {
		return err
	} else if err := b.source.Exec(ctx, fmt.Sprintf("INSERT INTO large SELECT n, 'note ' || n FROM generate_series(1, %d) n", rows)); err != nil {
		return err
	}
	start := time.Now()
	if err := awaitAnswer(b.ours, ctx, "SELECT EXISTS (SELECT FROM large WHERE id = 1)"); err != nil {
		return err
	}
	b.Report.Add("the large transaction", report.Seconds, report.Tributary, time.Since(start).Seconds())
	if count, _, err := b.ours.Query(ctx, "SELECT count(*) FROM large"); err != nil {
		return err
	} else if count != strconv.Itoa(rows) {
		return fmt.Errorf("%s of a transaction's %d rows were visible", count, rows)
	}
	return b.RecordFootprint(b.ours, "after it: ", lab.ResidentPeak)
}
