package main

import (
	"context"
	"flag"
	"fmt"
	"strings"
	"time"
)

func defineWide(flags *flag.FlagSet) func(context.Context, *lab) error {
	rows := countFlag(flags, "rows", 28_000, "rows to load")
	return func(ctx context.Context, l *lab) error {
		peers, err := l.startRivals(ctx, "max_server_memory=128MB", "shared_buffers=64MB")
		if err != nil {
			return err
		}
		var columns, values strings.Builder
		for c := range 200 {
			fmt.Fprintf(&columns, "c%d int, ", c)
			fmt.Fprintf(&values, "n + %d, ", c)
		}
		const scan = "SELECT count(*), sum(c0), sum(c199), sum(length(body)) FROM wide"
		err = l.timeOnce(ctx, "load", peers, running(ctx, fmt.Sprintf("CREATE TABLE wide (%s body text)", &columns),
			fmt.Sprintf("INSERT INTO wide SELECT %s repeat(md5(n::text), 219) FROM generate_series(1, %d) n", &values, *rows)), scan)
		if err != nil {
			return err
		} else if err := l.recordFootprint(peers[0], "after the load: ", residentPeak); err != nil {
			return err
		}
		if err := inTurn(3, peers, func(p *peer) error { return l.timeRestart(ctx, p) }); err != nil {
			return err
		} else if err := l.recordFootprint(peers[0], "after a restart: ", residentNow); err != nil {
			return err
		} else if err := l.race(ctx, "scan", scan, 3, peers); err != nil {
			return err
		}
		return l.recordFootprint(peers[0], "after the scans: ", residentPeak)
	}
}

func (l *lab) timeRestart(ctx context.Context, p *peer) error {
	if err := p.stop(); err != nil {
		return err
	}
	start := time.Now()
	if err := p.start(); err != nil {
		return err
	}
	err := l.connect(ctx, p)
	l.report.add("start-up", milliseconds, p.system, time.Since(start).Seconds()*1000)
	return err
}
