package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tributarydb/tributary/cmd/tributary-bench/lab"
	"github.com/tributarydb/tributary/cmd/tributary-bench/report"
)

func defineSteady(flags *flag.FlagSet) func(context.Context, *lab.Lab) error {
	b := pgbenchFlags(flags)
	minutes := flags.Float64("minutes", 10, "the length of the run")
	interval := lab.CountFlag(flags, "interval", 60, "seconds between readings")
	mode := flags.String("mode", "prepared", "pgbench's protocol mode")
	return func(ctx context.Context, l *lab.Lab) error {
		p, err := l.StartTributary(ctx)
		if err != nil {
			return err
		}
		if err := b.initialize(ctx, l, p); err != nil {
			return err
		}
		var rates []float64
		failed := 0
		for elapsed := *interval; len(rates) == 0 || float64(elapsed) <= *minutes*60; elapsed += *interval {
			prefix := fmt.Sprintf("at %d:%02d: ", elapsed/60, elapsed%60)
			stopScanning := scanRepeatedly(l, ctx, p, prefix+"full-table sum")
			result, err := b.run(ctx, p, tpcb, *mode, *interval)
			if err := errors.Join(err, stopScanning()); err != nil {
				return err
			}
			rates = append(rates, result.rate)
			failed = failed + result.failed
			l.Report.Add(prefix+"TPC-B", report.PerSecond, p.System, result.rate)
			if err := l.RecordFootprint(p, prefix, lab.ResidentNow); err != nil {
				return err
			}
		}
		l.Report.Add("slowest interval, of the fastest", report.Percent, p.System, 100*slices.Min(rates)/max(slices.Max(rates), 1))
		l.Report.Add("failed transactions", report.Times, p.System, float64(failed))
		return b.checkBalances(ctx, p)
	}
}

// scanRepeatedly has the peer's connection to itself until stop returns.
func scanRepeatedly(l *lab.Lab, ctx context.Context, p *lab.Peer, name string) (stop func() error) {
	var (
		scanner  sync.WaitGroup
		stopping atomic.Bool
		samples  []float64
		err      error
	)
	scanner.Go(func() {
		for err == nil && !stopping.Load() {
			var elapsed time.Duration
			_, elapsed, err = p.Query(ctx, "SELECT sum(abalance) FROM pgbench_accounts")
			samples = append(samples, elapsed.Seconds()*1000)
		}
	})
	return func() error {
		stopping.Store(true)
		scanner.Wait()
		if len(samples) > 0 {
			l.Report.Add(name, report.Milliseconds, p.System, report.Median(samples))
		}
		return err
	}
}
