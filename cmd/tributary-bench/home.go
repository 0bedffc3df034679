package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/tributarydb/tributary/cmd/tributary-bench/lab"
	"github.com/tributarydb/tributary/cmd/tributary-bench/report"
)

// twoShardUpdate takes two keys whose rows are on different servers.
const twoShardUpdate = `\set id random(1, 100000)
BEGIN;
UPDATE pairs SET n = n + 1 WHERE side = %s AND id = :id;
UPDATE pairs SET n = n - 1 WHERE side = %s AND id = :id;
COMMIT;
`

// defineHome has two coordinators share the same two shard servers. One of them has a home, on a third.
func defineHome(flags *flag.FlagSet) func(context.Context, *lab.Lab) error {
	b := pgbenchFlags(flags)
	duration := lab.CountFlag(flags, "seconds", 2, "the length of each run")
	runs := lab.CountFlag(flags, "runs", 5, "runs of each kind")
	takeovers := flags.Int("takeovers", 3, "how many times to kill the coordinator and delete its disk")
	return func(ctx context.Context, l *lab.Lab) error {
		coordinators, servers, err := startWithAndWithoutHome(l, ctx, b)
		if err != nil {
			return err
		}
		script, err := writeTwoShardUpdate(l, ctx, coordinators[0])
		if err != nil {
			return err
		}
		for _, load := range [][]string{{"routed lookups", "-S"}, {"two-shard commits", "-f", script}} {
			if err := lab.InTurn(*runs, coordinators, func(p *lab.Peer) error {
				result, err := b.measure(ctx, p, *duration, append(slices.Clone(load[1:]), "-M", "prepared")...)
				l.Report.Add(load[0]+map[bool]string{true: ", with a home"}[p == coordinators[1]], report.PerSecond, p.System, result.rate)
				return err
			}); err != nil {
				return err
			}
		}
		t := &takeover{lab: l, bench: b, coordinator: coordinators[1], servers: servers}
		for i := 0; i < *takeovers && err == nil; i++ {
			err = t.run(ctx)
		}
		return err
	}
}

func startWithAndWithoutHome(l *lab.Lab, ctx context.Context, b *pgbench) (coordinators, servers []*lab.Peer, err error) {
	for range 3 {
		server, err := l.StartShard(ctx, shardSettings)
		if err != nil {
			return nil, nil, err
		}
		servers = append(servers, server)
	}
	for _, home := range []string{"", servers[2].ShardURL()} {
		p, err := l.StartOnHome(ctx, home)
		if err == nil {
			err = b.initialize(ctx, l, p)
		}
		if err == nil {
			err = p.Exec(ctx, fmt.Sprintf("SELECT add_shard_server('s0', '%s'), add_shard_server('s1', '%s')", servers[0].ShardURL(), servers[1].ShardURL()),
				"SELECT create_distributed_table('pgbench_accounts', 'aid')", "CREATE SEQUENCE ids", "ALTER TABLE pgbench_history ADD id int8 DEFAULT nextval('ids')",
				"CREATE TABLE pairs (side int, id int, n int, PRIMARY KEY (side, id))", "SELECT create_distributed_table('pairs', 'side')",
				"INSERT INTO pairs SELECT side, id, 0 FROM ("+sides+") s (side), generate_series(1, 100000) id")
		}
		if err != nil {
			return nil, nil, err
		}
		coordinators = append(coordinators, p)
	}
	return coordinators, servers, lab.SettleAll(ctx, slices.Concat(servers, coordinators)...)
}

// sides has a key for each server.
const sides = "SELECT min(k) FROM generate_series(1, 99) k GROUP BY shard_server_of('pairs', k) ORDER BY 1"

func writeTwoShardUpdate(l *lab.Lab, ctx context.Context, p *lab.Peer) (path string, _ error) {
	keys, _, err := p.Query(ctx, sides)
	dir, dirErr := l.TempDir()
	if err = cmp.Or(err, dirErr); err != nil {
		return "", err
	}
	path, pair := filepath.Join(dir, "script"), strings.Fields(keys)
	return path, os.WriteFile(path, fmt.Appendf(nil, twoShardUpdate, pair[0], pair[1]), 0o600)
}

// takeover replaces a coordinator that is running TPC-B, again and again.
type takeover struct {
	lab         *lab.Lab
	bench       *pgbench
	coordinator *lab.Peer
	servers     []*lab.Peer
}

func (t *takeover) run(ctx context.Context) error {
	p := t.coordinator
	before, err := t.number(ctx, "SELECT count(*) FROM pgbench_history")
	if err != nil {
		return err
	}
	var killed time.Time
	ended := make(chan error, 1)
	time.AfterFunc(time.Second, func() { killed = time.Now(); ended <- syscall.Kill(p.PID, syscall.SIGKILL) })
	output, _ := t.bench.command(ctx, p, "-n", "-T", "60", "-c", strconv.Itoa(*t.bench.clients)) // it fails, and still reports
	if err := <-ended; err != nil {
		return err
	}
	_ = p.Stop() // it only waits for the process
	result, err := parsePgbench(output)
	if err = errors.Join(err, os.RemoveAll(p.Dir)); err == nil {
		err = p.Start()
	}
	if err == nil {
		_ = p.Conn.Close(ctx) // its server has gone
		err = t.lab.Connect(ctx, p)
	}
	if err != nil {
		return err
	}
	after, err := t.number(ctx, "SELECT count(*) FROM pgbench_history")
	t.lab.Report.Add("takeover", report.Seconds, p.System, time.Since(killed).Seconds())
	if made := after - before; err == nil && (made < result.processed || made > result.processed+*t.bench.clients) {
		err = fmt.Errorf("%d transactions were acknowledged, and %d are there", result.processed, made)
	}
	if t.bench.committed[p] = after; err != nil {
		return err
	}
	return cmp.Or(t.bench.checkBalances(ctx, p), t.checkRest(ctx))
}

func (t *takeover) checkRest(ctx context.Context) error {
	if gap, err := t.number(ctx, "SELECT nextval('ids') - coalesce(max(id), 0) FROM pgbench_history"); err != nil || gap <= 0 {
		return cmp.Or(err, errors.New("a sequence has gone back"))
	}
	return lab.InTurn(1, t.servers, func(server *lab.Peer) error {
		left, _, err := server.Query(ctx, "SELECT gid FROM pg_prepared_xacts")
		if err == nil && left != "" {
			err = fmt.Errorf("transactions were left prepared: %s", left)
		}
		return err
	})
}

func (t *takeover) number(ctx context.Context, sql string) (int, error) {
	answer, _, err := t.coordinator.Query(ctx, sql)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(answer)
}
