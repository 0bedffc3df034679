package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tributarydb/tributary/cmd/tributary-bench/lab"
	"github.com/tributarydb/tributary/cmd/tributary-bench/network"
	"github.com/tributarydb/tributary/cmd/tributary-bench/report"
)

var labelledStatement = regexp.MustCompile(`(?m)^-- (\w+): (single|cross)-tenant\n(.*)$`)

// defineTraffic runs each statement as a transaction of its own, so the counts include its commit. It first runs it in one
// that is rolled back, to fill the caches.
func defineTraffic(flags *flag.FlagSet) func(context.Context, *lab.Lab) error {
	dir := flags.String("dir", "", "the `folder` with schema.sql, data.sql, distribute.sql and queries.sql, in which each statement\n"+
		"is one line after a line such as \"-- name: single-tenant\" or \"-- name: cross-tenant\"")
	servers := lab.CountFlag(flags, "servers", 3, "shard servers")
	return func(ctx context.Context, l *lab.Lab) error {
		var scripts []string
		for _, name := range []string{"schema", "data", "distribute", "queries"} {
			text, err := os.ReadFile(filepath.Join(*dir, name+".sql"))
			if err != nil {
				return fmt.Errorf("--dir must name an application's folder: %w", err)
			}
			scripts = append(scripts, string(text))
		}
		l.Link.Meter = &network.Meter{}
		peers, err := l.StartRivals(ctx)
		if err != nil {
			return err
		}
		if _, err := l.AddShardServers(ctx, peers[0], *servers, shardSettings); err != nil {
			return err
		} else if err := cmp.Or(peers[0].Exec(ctx, scripts[0], scripts[1], scripts[2], "ANALYZE"), peers[1].Exec(ctx, scripts[:2]...)); err != nil {
			return err
		}
		met, all := map[string]float64{}, map[string]float64{}
		for _, match := range labelledStatement.FindAllStringSubmatch(scripts[3], -1) {
			name, kind := match[1], match[2]
			trips, rows, answer, err := countTraffic(l, ctx, peers, match[3])
			if err != nil {
				return err
			}
			const fewRows, gain = 5000, 10
			if all[kind]++; kind == "single" && trips <= 1 && rows <= max(1, answer) || kind == "cross" && rows <= max(fewRows, gain*answer) {
				met[kind]++
			} else {
				l.Report.Add(name+": round trips", report.Times, report.Tributary, float64(trips))
				l.Report.Add(name+": rows", report.Times, report.Tributary, float64(rows))
			}
		}
		l.Report.Add("one tenant: one round trip, and only the answer", report.Percent, report.Tributary, 100*met["single"]/all["single"])
		l.Report.Add("across tenants: 10 times the answer, or 5,000 rows", report.Percent, report.Tributary, 100*met["cross"]/all["cross"])
		return nil
	}
}

// countTraffic runs a statement on both peers, and returns what it has cost the first.
func countTraffic(l *lab.Lab, ctx context.Context, peers []*lab.Peer, sql string) (trips, rows, answer int64, err error) {
	if err := lab.InTurn(1, peers, func(p *lab.Peer) error { return p.Exec(ctx, "BEGIN", sql, "ROLLBACK") }); err != nil {
		return 0, 0, 0, err
	}
	want, _, err := peers[1].Query(ctx, sql)
	if err != nil {
		return 0, 0, 0, err
	}
	m := l.Link.Meter
	m.Answers.Store(0)
	m.Rows.Store(0)
	got, _, err := peers[0].Query(ctx, sql)
	if err == nil && got != want {
		err = fmt.Errorf("%s: %s answered %.200q, not %.200q", sql, report.Tributary, got, want)
	}
	return m.Answers.Load(), m.Rows.Load(), int64(strings.Count(got, "\n") + 1), err
}
