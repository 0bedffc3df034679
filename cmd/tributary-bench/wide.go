package main

import (
	"context"
	"flag"
	"fmt"
	"strings"
	"time"

	"github.com/tributarydb/tributary/cmd/tributary-bench/lab"
	"github.com/tributarydb/tributary/cmd/tributary-bench/report"
)

func defineWide(flags *flag.FlagSet) func(context.Context, *lab.Lab) error {
	rows := lab.CountFlag(flags, "rows", 28_000, "rows to load")
	return func(ctx context.Context, l *lab.Lab) error {
		peers, err := l.StartRivals(ctx, "max_server_memory=128MB", "shared_buffers=64MB")
		if err != nil {
			return err
		}
		var columns, values strings.Builder
		for c := range 200 {
			fmt.Fprintf(&columns, "c%d int, ", c)
			fmt.Fprintf(&values, "n + %d, ", c)
		}
		const scan = "SELECT count(*), sum(c0), sum(c199), sum(length(body)) FROM wide"
		err = l.TimeOnce(ctx, "load", peers, lab.Running(ctx, fmt.Sprintf("CREATE TABLE wide (%s body text)", &columns),
			fmt.Sprintf("INSERT INTO wide SELECT %s repeat(md5(n::text), 219) FROM generate_series(1, %d) n", &values, *rows)), scan)
		if err != nil {
			return err
		} else if err := l.RecordFootprint(peers[0], "after the load: ", lab.ResidentPeak); err != nil {
			return err
		}
		if err := lab.InTurn(3, peers, func(p *lab.Peer) error { return timeRestart(l, ctx, p) }); err != nil {
			return err
		} else if err := l.RecordFootprint(peers[0], "after a restart: ", lab.ResidentNow); err != nil {
			return err
		} else if err := l.Race(ctx, "scan", scan, 3, peers); err != nil {
			return err
		}
		return l.RecordFootprint(peers[0], "after the scans: ", lab.ResidentPeak)
	}
}

func timeRestart(l *lab.Lab, ctx context.Context, p *lab.Peer) error {
	if err := p.Stop(); err != nil {
		return err
	}
	start := time.Now()
	if err := p.Start(); err != nil {
		return err
	}
	err := l.Connect(ctx, p)
	l.Report.Add("start-up", report.Milliseconds, p.System, time.Since(start).Seconds()*1000)
	return err
}
