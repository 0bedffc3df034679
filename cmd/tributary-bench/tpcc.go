package main

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/tributarydb/tributary/cmd/tributary-bench/lab"
	"github.com/tributarydb/tributary/cmd/tributary-bench/report"
	"github.com/tributarydb/tributary/fdw/pgtest"
)

//go:embed tpcc
var tpccFiles embed.FS

// tpccMix is TPC-C's, in percent. There is no time to think, and every order has ten lines, so the results are not comparable with published ones.
var tpccMix = map[string]int{"new_order": 45, "payment": 43, "order_status": 4, "delivery": 4, "stock_level": 4}

func defineTPCC(flags *flag.FlagSet) func(context.Context, *lab.Lab) error {
	b := &pgbench{clients: lab.CountFlag(flags, "clients", 8, "concurrent clients")}
	warehouses := lab.CountFlag(flags, "warehouses", 8, "warehouses")
	servers := flags.Int("servers", 0, "distribute the tables over this many shard servers")
	duration := lab.CountFlag(flags, "seconds", 5, "the length of each run")
	runs := lab.CountFlag(flags, "runs", 3, "runs in each mode")
	modes := flags.String("modes", "simple,prepared", "the protocol modes")
	return func(ctx context.Context, l *lab.Lab) error {
		installation, findErr := pgtest.Find(l.PostgresMajor)
		dir, dirErr := l.TempDir()
		scripts, err := template.ParseFS(tpccFiles, "tpcc/*.sql")
		if err = errors.Join(findErr, dirErr, err); err != nil {
			return err
		}
		b.program = filepath.Join(installation.Bin, "pgbench")
		text := func(name string) string {
			var out strings.Builder
			err = cmp.Or(err, scripts.ExecuteTemplate(&out, name+".sql", nil))
			return strings.ReplaceAll(out.String(), ":warehouses", strconv.Itoa(*warehouses))
		}
		args := []string{"--max-tries", "5"}
		for name, weight := range tpccMix {
			path := filepath.Join(dir, name)
			args, err = append(args, "-f", fmt.Sprint(path, "@", weight)), cmp.Or(os.WriteFile(path, []byte(text(name)), 0o600), err)
		}
		peers, loadErr := loadTPCC(l, ctx, text("schema"), text("distribute"), *servers)
		err = cmp.Or(err, loadErr)
		for mode := range strings.SplitSeq(*modes, ",") {
			if err != nil {
				return err
			}
			err = lab.InTurn(*runs, peers, func(p *lab.Peer) error {
				result, err := b.measure(ctx, p, *duration, append(slices.Clip(args), "-M", mode)...)
				l.Report.Add(mode, report.PerSecond, p.System, result.rate)
				l.Report.Add("failed transactions", report.Times, p.System, float64(result.failed))
				return err
			})
		}
		return cmp.Or(err, lab.InTurn(1, peers, func(p *lab.Peer) error {
			balanced, _, err := p.Query(ctx, text("check"))
			if err == nil && balanced != "t" {
				err = fmt.Errorf("%s: the books do not balance", p.System)
			}
			return err
		}))
	}
}

func loadTPCC(l *lab.Lab, ctx context.Context, schema, distribute string, servers int) ([]*lab.Peer, error) {
	peers, err := l.StartRivals(ctx)
	if err != nil {
		return nil, err
	}
	shards, err := l.AddShardServers(ctx, peers[0], servers, map[string]string{"shared_buffers": "1GB", "max_wal_size": "8GB"})
	log.Print("loading")
	if err == nil {
		err = lab.InTurn(1, peers, lab.Running(ctx, schema))
	}
	if err == nil && servers > 0 {
		err = peers[0].Exec(ctx, distribute)
	}
	if err != nil {
		return nil, err
	}
	return peers, lab.SettleAll(ctx, append(shards, peers...)...)
}
