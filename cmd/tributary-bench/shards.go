package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"log"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tributarydb/tributary/cmd/tributary-bench/lab"
	"github.com/tributarydb/tributary/cmd/tributary-bench/report"
	"github.com/tributarydb/tributary/fdw/pgtest"
)

const playerColumns = "(id int, name text, score int)"

// shardBench is a table, players, that two coordinators both partition by hash over the same shards.
type shardBench struct {
	*lab.Lab
	coordinators, shards []*lab.Peer
	rows, runs, duration int
}

func defineShards(flags *flag.FlagSet) func(context.Context, *lab.Lab) error {
	shards := lab.CountFlag(flags, "shards", 4, "PostgreSQL servers to use as shards")
	rows := lab.CountFlag(flags, "rows", 2_000_000, "rows in all")
	runs := lab.CountFlag(flags, "runs", 3, "timed runs of each kind")
	duration := lab.CountFlag(flags, "seconds", 3, "the length of each pgbench run")
	clients := lab.CountFlag(flags, "clients", 8, "pgbench's clients")
	return func(ctx context.Context, l *lab.Lab) error {
		b := &shardBench{Lab: l, rows: *rows, runs: *runs, duration: *duration}
		for _, step := range []func() error{
			func() error { return b.start(ctx, *shards) },
			func() error { return b.load(ctx) },
			func() error { return b.scans(ctx) },
			func() error { return b.scripts(ctx, *clients) },
		} {
			if err := step(); err != nil {
				return err
			}
		}
		return nil
	}
}

func (b *shardBench) start(ctx context.Context, shards int) (err error) {
	if b.coordinators, err = b.StartRivals(ctx); err != nil {
		return err
	}
	script := []string{"CREATE EXTENSION postgres_fdw", "CREATE TABLE players " + playerColumns + " PARTITION BY HASH (id)"}
	for i := range shards {
		shard, err := b.StartShard(ctx, shardSettings)
		if err == nil {
			err = shard.Exec(ctx, "CREATE TABLE players "+playerColumns)
		}
		if err != nil {
			return err
		}
		b.shards = append(b.shards, shard)
		script = append(script, asServer(shard, i), fmt.Sprintf(`CREATE FOREIGN TABLE players%[1]d PARTITION OF players
			FOR VALUES WITH (MODULUS %[2]d, REMAINDER %[1]d) SERVER s%[1]d OPTIONS (table_name 'players')`, i, shards))
	}
	if err := lab.InTurn(1, b.coordinators, func(p *lab.Peer) error { return p.Exec(ctx, script...) }); err != nil {
		return err
	}
	return b.coordinators[1].Exec(ctx, "ALTER SYSTEM SET enable_partitionwise_aggregate = on",
		"ALTER SYSTEM SET enable_partitionwise_join = on", "SELECT pg_reload_conf()")
}

var shardSettings = map[string]string{"shared_buffers": "256MB", "max_wal_size": "4GB"}

// asServer returns the statements that make a shard the foreign server with a number, with postgres_fdw's fastest options.
func asServer(p *lab.Peer, number int) string {
	return fmt.Sprintf(`CREATE SERVER s%[1]d FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '127.0.0.1', port '%[2]d',
			dbname 'postgres', async_capable 'true', fetch_size '10000', batch_size '1000', parallel_commit 'true');
		CREATE USER MAPPING FOR CURRENT_USER SERVER s%[1]d OPTIONS (user 'postgres')`, number, p.Port)
}

// onShards runs work on all the shards at once, and returns how long that took.
func (b *shardBench) onShards(work func(i int, shard *lab.Peer) error) (time.Duration, error) {
	start, errs := time.Now(), make([]error, len(b.shards))
	var all sync.WaitGroup
	for i, shard := range b.shards {
		all.Go(func() { errs[i] = work(i, shard) })
	}
	all.Wait()
	return time.Since(start), errors.Join(errs...)
}

func (b *shardBench) execOnShards(ctx context.Context, statements ...string) error {
	_, err := b.onShards(func(_ int, shard *lab.Peer) error { return shard.Exec(ctx, statements...) })
	return err
}

// load times COPY into tables that have no index yet. Every load must leave the same rows on each shard.
func (b *shardBench) load(ctx context.Context) error {
	var data []byte
	for id := 1; id <= b.rows; id++ {
		data = fmt.Appendf(data, "%d\tplayer_%[1]d\t%d\n", id, id*7919%1000)
	}
	copyIn := func(p *lab.Peer, data []byte) error {
		_, err := p.Conn.CopyFrom(ctx, bytes.NewReader(data), "COPY players FROM STDIN")
		return err
	}
	parts, sums := make([]bytes.Buffer, len(b.shards)), make([]string, len(b.shards))
	loaders := append(slices.Clone(b.coordinators), &lab.Peer{System: report.Direct})
	err := lab.InTurn(b.runs, loaders, func(p *lab.Peer) error {
		log.Print("loading: ", p.System)
		err, start := b.execOnShards(ctx, "TRUNCATE players", "CHECKPOINT"), time.Now()
		if err == nil && p.System == report.Direct {
			_, err = b.onShards(func(i int, shard *lab.Peer) error { return copyIn(shard, parts[i].Bytes()) })
		} else if err == nil {
			err = copyIn(p, data)
		}
		b.Report.Add("COPY", report.Milliseconds, p.System, time.Since(start).Seconds()*1000)
		if err != nil {
			return err
		}
		_, err = b.onShards(func(i int, shard *lab.Peer) error {
			sum, _, err := shard.Query(ctx, "SELECT count(*), sum(id), sum(score), sum(length(name)) FROM players")
			if err == nil && sums[i] == "" {
				sums[i] = sum
				_, err = shard.Conn.CopyTo(ctx, &parts[i], "COPY players TO STDOUT")
			} else if err == nil && sum != sums[i] {
				err = fmt.Errorf("%s left %s on shard %d, not %s", p.System, sum, i, sums[i])
			}
			return err
		})
		return err
	})
	if err == nil {
		err = b.execOnShards(ctx, "CREATE UNIQUE INDEX ON players (id)",
			"CREATE INDEX ON players (score)", "VACUUM ANALYZE players", "CHECKPOINT")
	}
	if err != nil {
		return err
	}
	return lab.InTurn(1, b.coordinators, func(p *lab.Peer) error { return p.Exec(ctx, "ANALYZE players") })
}

// digestOf reads a query's rows without keeping them, and returns a sum that does not depend on their order.
func digestOf(p *lab.Peer, ctx context.Context, sql string) (sum uint64, err error) {
	result := p.Conn.ExecParams(ctx, sql, nil, nil, nil, nil)
	for result.NextRow() {
		var row uint32
		for _, value := range result.Values() {
			row = crc32.Update(row, crc32.IEEETable, value)
		}
		sum += uint64(row)
	}
	_, err = result.Close()
	return sum, err
}

func (b *shardBench) scans(ctx context.Context) error {
	const everyRow = "SELECT * FROM players"
	shards := lab.Runner{System: report.Direct, Run: func(sql string) (time.Duration, error) {
		return b.onShards(func(_ int, shard *lab.Peer) error { _, err := digestOf(shard, ctx, sql); return err })
	}}
	err := errors.Join(
		b.Race(ctx, "sum", "SELECT sum(score) FROM players", b.runs, b.coordinators, shards),
		b.Race(ctx, "avg of 1,000 groups", "SELECT score, avg(id) FROM players GROUP BY score", b.runs, b.coordinators, shards))
	if err != nil {
		return err
	}
	var want atomic.Uint64
	if _, err := b.onShards(func(_ int, shard *lab.Peer) error {
		sum, err := digestOf(shard, ctx, everyRow)
		want.Add(sum)
		return err
	}); err != nil {
		return err
	}
	runners := []lab.Runner{shards}
	for _, p := range b.coordinators {
		runners = append(runners, lab.Runner{System: p.System, Run: func(sql string) (time.Duration, error) {
			start := time.Now()
			sum, err := digestOf(p, ctx, sql)
			if err == nil && sum != want.Load() {
				err = fmt.Errorf("%s did not return the shards' rows", p.System)
			}
			return time.Since(start), err
		}})
	}
	return lab.InTurn(b.runs, runners, func(r lab.Runner) error {
		elapsed, err := r.Run(everyRow)
		b.Report.Add("every row", report.Milliseconds, r.System, elapsed.Seconds()*1000)
		return err
	})
}

// shardScript is a pgbench script, with a query like it that has one right answer.
type shardScript struct {
	name, text, check string
	// direct is what each shard is sent by a client that does without a coordinator. If it has
	// to ask them all, they share the work of every transaction.
	direct  string
	asksAll bool
}

func (b *shardBench) scripts(ctx context.Context, clients int) error {
	installation, err := pgtest.Find(b.PostgresMajor)
	if err != nil {
		return err
	}
	bench := &pgbench{clients: &clients, program: filepath.Join(installation.Bin, "pgbench")}
	const page = "\\set skip random(0, 200)\n\\set take random(10, 20)\nSELECT * FROM players ORDER BY score DESC "
	lookup := fmt.Sprintf("\\set id random(1, %d)\nSELECT * FROM players WHERE id = :id", b.rows)
	for _, script := range []shardScript{
		{"top-N paging", page + "OFFSET :skip LIMIT :take", "SELECT * FROM players ORDER BY score DESC, id OFFSET 150 LIMIT 15", page + "LIMIT :skip + :take", true},
		{"key lookup", lookup, fmt.Sprint("SELECT * FROM players WHERE id = ", b.rows), lookup, false},
	} {
		if err := b.script(ctx, bench, script); err != nil {
			return err
		}
	}
	return nil
}

func (b *shardBench) script(ctx context.Context, bench *pgbench, script shardScript) error {
	ours, _, ourErr := b.coordinators[0].Query(ctx, script.check)
	theirs, _, theirErr := b.coordinators[1].Query(ctx, script.check)
	dir, err := b.TempDir()
	if err = errors.Join(err, ourErr, theirErr); err != nil {
		return err
	} else if ours != theirs {
		return fmt.Errorf("%s: %s answered %.200q, not %.200q", script.check, report.Tributary, ours, theirs)
	}
	oneShard := &lab.Peer{System: report.Direct, Port: b.shards[0].Port}
	return lab.InTurn(b.runs, append(slices.Clone(b.coordinators), oneShard), func(p *lab.Peer) error {
		path, text, share := filepath.Join(dir, "script"), script.text, 1.0
		if p == oneShard {
			text = script.direct
			if script.asksAll { // the shards share this machine's cores
				share /= float64(len(b.shards))
			}
		}
		if err := os.WriteFile(path, []byte(text+";\n"), 0o600); err != nil {
			return err
		}
		result, err := bench.measure(ctx, p, b.duration, "-f", path)
		log.Printf("%s, %s: %.0f tps", script.name, p.System, result.rate*share)
		b.Report.Add(script.name, report.PerSecond, p.System, result.rate*share)
		return err
	})
}
