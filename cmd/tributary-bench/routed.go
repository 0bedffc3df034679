package main

import (
	"cmp"
	"context"
	"errors"
	"flag"

	"github.com/tributarydb/tributary/cmd/tributary-bench/lab"
	"github.com/tributarydb/tributary/cmd/tributary-bench/report"
	"github.com/tributarydb/tributary/fdw/pgtest"
)

const microseconds report.Unit = "µs"

// defineRouted has both go-betweens pass the same lookups to one server. PgBouncer pools by session, which lets it pass prepared statements on.
func defineRouted(flags *flag.FlagSet) func(context.Context, *lab.Lab) error {
	b := pgbenchFlags(flags)
	duration := lab.CountFlag(flags, "seconds", 3, "the length of each run")
	runs := lab.CountFlag(flags, "runs", 5, "runs in each mode")
	servers := lab.CountFlag(flags, "servers", 2, "the servers of the distributed table")
	return func(ctx context.Context, l *lab.Lab) error {
		ours, err := l.StartTributary(ctx)
		if err != nil {
			return err
		}
		shards, err := l.AddShardServers(ctx, ours, *servers, shardSettings)
		if err != nil {
			return err
		}
		theirs, err := startPooled(l, ctx)
		if err != nil {
			return err
		}
		peers := []*lab.Peer{ours, theirs}
		const sample = "SELECT count(*), sum(aid), sum(abalance) FROM pgbench_accounts WHERE aid IN (1, 77, 99999)"
		if err := cmp.Or(lab.InTurn(1, peers, func(p *lab.Peer) error { return b.initialize(ctx, l, p) }),
			ours.Exec(ctx, "SELECT create_distributed_table('pgbench_accounts', 'aid')"),
			lab.SettleAll(ctx, append(shards, peers...)...), l.Race(ctx, "three keys", sample, 1, peers)); err != nil {
			return err
		}
		for _, mode := range []string{"simple", "prepared"} {
			if err := lab.InTurn(*runs, peers, func(p *lab.Peer) error {
				before, beforeErr := ours.ProcessorTime()
				result, err := b.run(ctx, p, selectOnly, mode, *duration)
				after, afterErr := ours.ProcessorTime()
				if l.Report.Add(selectOnly+", "+mode, report.PerSecond, p.System, result.rate); p == ours {
					l.Report.Add("the coordinator's CPU for each, "+mode, microseconds, p.System, (after-before).Seconds()*1e6/float64(result.processed))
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
func startPooled(l *lab.Lab, ctx context.Context) (*lab.Peer, error) {
	server, err := pgtest.Start(pgtest.Config{Major: l.PostgresMajor, Settings: shardSettings})
	if err != nil {
		return nil, err
	}
	l.Defer(server.Stop)
	port, stop, err := pgtest.StartPooler(server, "pool_mode = session", "ignore_startup_parameters = options", "log_connections = 0", "log_disconnections = 0")
	if err != nil {
		return nil, err
	}
	l.Defer(stop)
	p := &lab.Peer{System: report.Postgres, Port: port}
	if err = l.Connect(ctx, p); err == nil {
		l.Report.Postgres = p.Conn.ParameterStatus("server_version") + " behind PgBouncer"
	}
	return p, err
}
