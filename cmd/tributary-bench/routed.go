package main

import (
	"cmp"
	"context"
	"errors"
	"flag"

	"github.com/tributarydb/tributary/fdw/pgtest"
)

const microseconds unit = "µs"

// defineRouted has both go-betweens pass the same lookups to one server. PgBouncer pools by session, which lets it pass prepared statements on.
func defineRouted(flags *flag.FlagSet) func(context.Context, *lab) error {
	b := pgbenchFlags(flags)
	duration := countFlag(flags, "seconds", 3, "the length of each run")
	runs := countFlag(flags, "runs", 5, "runs in each mode")
	servers := countFlag(flags, "servers", 2, "the servers of the distributed table")
	return func(ctx context.Context, l *lab) error {
		ours, err := l.startTributary(ctx)
		if err != nil {
			return err
		}
		shards, err := l.addShardServers(ctx, ours, *servers, shardSettings)
		if err != nil {
			return err
		}
		theirs, err := l.startPooled(ctx)
		if err != nil {
			return err
		}
		peers := []*peer{ours, theirs}
		const sample = "SELECT count(*), sum(aid), sum(abalance) FROM pgbench_accounts WHERE aid IN (1, 77, 99999)"
		if err := cmp.Or(inTurn(1, peers, func(p *peer) error { return b.initialize(ctx, l, p) }),
			ours.exec(ctx, "SELECT create_distributed_table('pgbench_accounts', 'aid')"),
			settleAll(ctx, append(shards, peers...)...), l.race(ctx, "three keys", sample, 1, peers)); err != nil {
			return err
		}
		for _, mode := range []string{"simple", "prepared"} {
			if err := inTurn(*runs, peers, func(p *peer) error {
				before, beforeErr := ours.processorTime()
				result, err := b.run(ctx, p, selectOnly, mode, *duration)
				after, afterErr := ours.processorTime()
				if l.report.add(selectOnly+", "+mode, perSecond, p.system, result.rate); p == ours {
					l.report.add("the coordinator's CPU for each, "+mode, microseconds, p.system, (after-before).Seconds()*1e6/float64(result.processed))
				}
				return errors.Join(beforeErr, err, afterErr)
			}); err != nil {
				return err
			}
		}
		return nil
	}
}

// startPooled starts a PostgreSQL whose port is that of a PgBouncer.
func (l *lab) startPooled(ctx context.Context) (*peer, error) {
	server, err := pgtest.Start(pgtest.Config{Major: l.postgresMajor, Settings: shardSettings})
	if err != nil {
		return nil, err
	}
	l.undo = append(l.undo, server.Stop)
	port, stop, err := pgtest.StartPooler(server, "pool_mode = session", "ignore_startup_parameters = options", "log_connections = 0", "log_disconnections = 0")
	if err != nil {
		return nil, err
	}
	l.undo = append(l.undo, stop)
	p := &peer{system: postgres, port: port}
	if err = l.connect(ctx, p); err == nil {
		l.report.Postgres = p.conn.ParameterStatus("server_version") + " behind PgBouncer"
	}
	return p, err
}
