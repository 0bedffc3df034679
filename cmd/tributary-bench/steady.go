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
)

func defineSteady(flags *flag.FlagSet) func(context.Context, *lab) error {
	b := pgbenchFlags(flags)
	minutes := flags.Float64("minutes", 10, "the length of the run")
	interval := countFlag(flags, "interval", 60, "seconds between readings")
	mode := flags.String("mode", "prepared", "pgbench's protocol mode")
	return func(ctx context.Context, l *lab) error {
		p, err := l.startTributary(ctx)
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
			stopScanning := l.scanRepeatedly(ctx, p, prefix+"full-table sum")
			result, err := b.run(ctx, p, tpcb, *mode, *interval)
			if err := errors.Join(err, stopScanning()); err != nil {
				return err
			}
			rates = append(rates, result.rate)
			failed = failed + result.failed
			l.report.add(prefix+"TPC-B", perSecond, p.system, result.rate)
			if err := l.recordFootprint(p, prefix, residentNow); err != nil {
				return err
			}
		}
		l.report.add("slowest interval, of the fastest", percent, p.system, 100*slices.Min(rates)/max(slices.Max(rates), 1))
		l.report.add("failed transactions", times, p.system, float64(failed))
		return b.checkBalances(ctx, p)
	}
}

// scanRepeatedly has the peer's connection to itself until stop returns.
func (l *lab) scanRepeatedly(ctx context.Context, p *peer, name string) (stop func() error) {
	var (
		scanner  sync.WaitGroup
		stopping atomic.Bool
		samples  []float64
		err      error
	)
	scanner.Go(func() {
		for err == nil && !stopping.Load() {
			var elapsed time.Duration
			_, elapsed, err = p.query(ctx, "SELECT sum(abalance) FROM pgbench_accounts")
			samples = append(samples, elapsed.Seconds()*1000)
		}
	})
	return func() error {
		stopping.Store(true)
		scanner.Wait()
		if len(samples) > 0 {
			l.report.add(name, milliseconds, p.system, median(samples))
		}
		return err
	}
}
