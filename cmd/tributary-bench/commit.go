package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strconv"

	"github.com/tributarydb/tributary/cmd/tributary-bench/lab"
	"github.com/tributarydb/tributary/cmd/tributary-bench/report"
	"github.com/tributarydb/tributary/fdw/pgtest"
)

// twoServerUpdate changes a row on each of two servers out of three. It also counts its changes, so that they can be checked.
const twoServerUpdate = `\set id random(1, %d)
\set p1 random(1, 3)
\set p2 ((:p1 + 1) %% 3) + 1
BEGIN;
UPDATE part:p1 SET md5 = md5(md5), changes = changes + 1 WHERE id = :id;
UPDATE part:p2 SET md5 = md5(md5), changes = changes + 1 WHERE id = :id;
COMMIT;
`

// commitMode is a coordinator, and the options that it runs with.
type commitMode struct {
	name, options string
	peer          *lab.Peer
}

func defineCommit(flags *flag.FlagSet) func(context.Context, *lab.Lab) error {
	rows := lab.CountFlag(flags, "rows", 1_000_000, "rows on each server")
	runs := lab.CountFlag(flags, "runs", 3, "runs of each kind")
	duration := lab.CountFlag(flags, "seconds", 5, "the length of each run")
	clients := lab.CountFlag(flags, "clients", 8, "pgbench's clients")
	return func(ctx context.Context, l *lab.Lab) error {
		coordinators, shards, err := startParts(l, ctx, *rows)
		if err != nil {
			return err
		}
		installation, findErr := pgtest.Find(l.PostgresMajor)
		dir, err := l.TempDir()
		if err = errors.Join(err, findErr); err != nil {
			return err
		}
		script := filepath.Join(dir, "script")
		if err := os.WriteFile(script, fmt.Appendf(nil, twoServerUpdate, *rows), 0o600); err != nil {
			return err
		}
		bench := &pgbench{clients: clients, program: filepath.Join(installation.Bin, "pgbench")}
		committed := 0
		return lab.InTurn(*runs, []commitMode{
			{"atomic", "-c foreign_twophase_commit=required", coordinators[0]},
			{"atomic, no wait", "-c foreign_commit_wait=off", coordinators[0]},
			{"atomic, serial", "-c foreign_commit_parallel=off", coordinators[0]},
			{"not atomic", "-c foreign_twophase_commit=disabled", coordinators[0]},
			{"not atomic", "", coordinators[1]},
		}, func(mode commitMode) error {
			with := *mode.peer
			with.Options = mode.options
			result, err := bench.measure(ctx, &with, *duration, "-f", script)
			if err != nil {
				return err
			}
			log.Printf("%s, %s: %.0f tps", mode.name, with.System, result.rate)
			l.Report.Add(mode.name, report.PerSecond, with.System, result.rate)
			committed += result.processed
			return checkChanges(ctx, mode.peer, shards, 2*committed)
		})
	}
}

// startParts starts two coordinators with the same foreign tables, part1 to part3, each on a server of its own.
func startParts(l *lab.Lab, ctx context.Context, rows int) (coordinators, shards []*lab.Peer, err error) {
	const columns = "(id int, md5 text, changes int)"
	if coordinators, err = l.StartRivals(ctx); err != nil {
		return nil, nil, err
	}
	script := []string{"CREATE EXTENSION postgres_fdw"}
	for i := 1; i <= 3; i++ {
		shard, err := l.StartShard(ctx, shardSettings)
		if err == nil {
			err = shard.Exec(ctx, "CREATE TABLE part "+columns, fmt.Sprintf("INSERT INTO part SELECT n, md5(n::text), 0 FROM generate_series(1, %d) n", rows),
				"ALTER TABLE part ADD PRIMARY KEY (id)", "VACUUM ANALYZE part", "CHECKPOINT")
		}
		if err != nil {
			return nil, nil, err
		}
		shards = append(shards, shard)
		script = append(script, asServer(shard, i),
			fmt.Sprintf("CREATE FOREIGN TABLE part%d %s SERVER s%[1]d OPTIONS (table_name 'part')", i, columns))
	}
	return coordinators, shards, lab.InTurn(1, coordinators, func(p *lab.Peer) error { return p.Exec(ctx, script...) })
}

// checkChanges checks that every acknowledged transaction, and no other, changed two rows, and that none is left prepared.
func checkChanges(ctx context.Context, p *lab.Peer, shards []*lab.Peer, want int) error {
	got, _, err := p.Query(ctx,
		"SELECT (SELECT sum(changes) FROM part1) + (SELECT sum(changes) FROM part2) + (SELECT sum(changes) FROM part3)")
	if err == nil && got != strconv.Itoa(want) {
		err = fmt.Errorf("%s: the servers have had %s changes, not %d", p.System, got, want)
	}
	for i := 0; i < len(shards) && err == nil; i++ {
		if got, _, err = shards[i].Query(ctx, "SELECT gid FROM pg_prepared_xacts"); err == nil && got != "" {
			err = fmt.Errorf("%s left transactions prepared: %s", p.System, got)
		}
	}
	return err
}
