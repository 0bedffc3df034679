package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tributarydb/tributary/cmd/tributary-bench/lab"
	"github.com/tributarydb/tributary/cmd/tributary-bench/report"
	"github.com/tributarydb/tributary/fdw/pgtest"
)

// pgbench runs PostgreSQL's own pgbench, unmodified.
type pgbench struct {
	scale, clients *int
	program        string
	// committed counts each peer's TPC-B transactions.
	committed map[*lab.Peer]int
}

// pgbench's names for its scripts.
const (
	selectOnly = "select-only"
	tpcb       = "tpcb-like"
)

func pgbenchFlags(flags *flag.FlagSet) *pgbench {
	return &pgbench{
		scale:     lab.CountFlag(flags, "scale", 10, "pgbench's scale factor"),
		clients:   lab.CountFlag(flags, "clients", 8, "concurrent clients"),
		committed: map[*lab.Peer]int{},
	}
}

func definePgbench(flags *flag.FlagSet) func(context.Context, *lab.Lab) error {
	b := pgbenchFlags(flags)
	duration := lab.CountFlag(flags, "seconds", 10, "the length of each run")
	runs := lab.CountFlag(flags, "runs", 3, "runs of each script in each mode")
	scripts := flags.String("scripts", selectOnly+","+tpcb, "pgbench's built-in scripts to run")
	modes := flags.String("modes", "simple,extended,prepared", "the protocol modes")
	return func(ctx context.Context, l *lab.Lab) error {
		peers, err := l.StartRivals(ctx)
		if err != nil {
			return err
		}
		if err := lab.InTurn(1, peers, func(p *lab.Peer) error { return b.initialize(ctx, l, p) }); err != nil {
			return err
		}
		failed := map[*lab.Peer]int{}
		for script := range strings.SplitSeq(*scripts, ",") {
			if script != selectOnly && script != tpcb {
				return fmt.Errorf("the scripts are %s and %s, not %q", selectOnly, tpcb, script)
			}
			for mode := range strings.SplitSeq(*modes, ",") {
				if err := lab.InTurn(*runs, peers, func(p *lab.Peer) error {
					result, err := b.run(ctx, p, script, mode, *duration)
					l.Report.Add(script+", "+mode, report.PerSecond, p.System, result.rate)
					failed[p] += result.failed
					return err
				}); err != nil {
					return err
				}
			}
		}
		return lab.InTurn(1, peers, func(p *lab.Peer) error {
			l.Report.Add("failed transactions", report.Times, p.System, float64(failed[p]))
			return b.checkBalances(ctx, p)
		})
	}
}

func (b *pgbench) initialize(ctx context.Context, l *lab.Lab, p *lab.Peer) error {
	installation, err := pgtest.Find(l.PostgresMajor)
	if err != nil {
		return err
	}
	b.program = filepath.Join(installation.Bin, "pgbench")
	start := time.Now()
	_, err = b.command(ctx, p, "-i", "-q", "-s", strconv.Itoa(*b.scale))
	l.Report.Add("pgbench -i", report.Seconds, p.System, time.Since(start).Seconds())
	return err
}

func (b *pgbench) command(ctx context.Context, p *lab.Peer, args ...string) (string, error) {
	output, err := exec.CommandContext(ctx, b.program, append(args, p.URL())...).CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s: pgbench %s: %w\n%s", p.System, strings.Join(args, " "), err, output)
	}
	return string(output), err
}

// measure passes -n, since pgbench would otherwise empty the history that the balances are checked against.
func (b *pgbench) measure(ctx context.Context, p *lab.Peer, duration int, args ...string) (pgbenchResult, error) {
	output, err := b.command(ctx, p, append(args, "-n", "-T", strconv.Itoa(duration),
		"-c", strconv.Itoa(*b.clients), "-j", strconv.Itoa(min(*b.clients, runtime.NumCPU())))...)
	if err != nil {
		return pgbenchResult{}, err
	}
	return parsePgbench(output)
}

func (b *pgbench) run(ctx context.Context, p *lab.Peer, script, mode string, duration int) (pgbenchResult, error) {
	result, err := b.measure(ctx, p, duration, "-b", script, "-M", mode)
	log.Printf("%s, %s, %s: %.0f tps", script, mode, p.System, result.rate)
	if script == tpcb {
		b.committed[p] += result.processed
	}
	return result, err
}

type pgbenchResult struct {
	processed, failed int
	rate              float64
}

func parsePgbench(output string) (r pgbenchResult, err error) {
	after := func(label string) string {
		_, rest, _ := strings.Cut(output, label)
		line, _, _ := strings.Cut(rest, "\n")
		value, _, _ := strings.Cut(line, " ")
		return value + " "
	}
	values := after("actually processed: ") + after("number of failed transactions: ") + after("tps = ")
	if _, err := fmt.Sscan(values, &r.processed, &r.failed, &r.rate); err != nil {
		return r, fmt.Errorf("cannot read pgbench's output: %w\n%s", err, output)
	}
	return r, nil
}

// checkBalances checks that every acknowledged transaction, and no other, changed all four tables.
func (b *pgbench) checkBalances(ctx context.Context, p *lab.Peer) error {
	totals, _, err := p.Query(ctx, `SELECT coalesce(sum(abalance), 0) FROM pgbench_accounts;
		SELECT coalesce(sum(tbalance), 0) FROM pgbench_tellers;
		SELECT coalesce(sum(bbalance), 0) FROM pgbench_branches;
		SELECT coalesce(sum(delta), 0) FROM pgbench_history`)
	if err != nil {
		return err
	}
	if sums := strings.Fields(totals); len(slices.Compact(slices.Clone(sums))) != 1 {
		return fmt.Errorf("%s: the balances do not add up: %v", p.System, sums)
	}
	history, _, err := p.Query(ctx, "SELECT count(*) FROM pgbench_history")
	if err == nil && history != strconv.Itoa(b.committed[p]) {
		err = fmt.Errorf("%s: the history has %s rows after %d transactions", p.System, history, b.committed[p])
	}
	return err
}
