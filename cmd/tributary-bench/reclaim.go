package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"time"

	"github.com/tributarydb/tributary/cmd/tributary-bench/lab"
	"github.com/tributarydb/tributary/cmd/tributary-bench/report"
)

func defineReclaim(flags *flag.FlagSet) func(context.Context, *lab.Lab) error {
	size := lab.CountFlag(flags, "megabytes", 640, "about the size of the table")
	return func(ctx context.Context, l *lab.Lab) error {
		peers, err := l.StartRivals(ctx)
		if err != nil {
			return err
		}
		// A row has 1 kB that does not compress. Each server repeats a pool of them, which is cheap, and too long for its compression to notice.
		const pool = "CREATE TABLE pool AS SELECT n, (SELECT string_agg(sha512((n * 16 + k)::text::bytea), '') FROM generate_series(0, 15) k) AS body FROM generate_series(1, 1024) n"
		load := fmt.Sprintf("INSERT INTO bulky SELECT m * 1024 + n, body FROM generate_series(1, %d) m CROSS JOIN LATERAL (SELECT * FROM pool WHERE n + m > 0 OFFSET 0) pool", *size)
		for _, p := range peers {
			if err := p.Exec(ctx, pool); err != nil {
				return err
			}
			for _, step := range [][]string{
				{"TRUNCATE", "TRUNCATE bulky"},
				{"DROP", "DROP TABLE bulky"},
				{"DROP COLUMN and VACUUM FULL", "ALTER TABLE bulky DROP body", "VACUUM FULL bulky"},
			} {
				log.Printf("timing %s: %s", step[0], p.System)
				if err := p.Exec(ctx, "DROP TABLE IF EXISTS bulky", "CREATE TABLE bulky (id int PRIMARY KEY, body bytea)", load, "CHECKPOINT"); err != nil {
					return err
				} else if err := timeReclaim(l, ctx, p, step[0], step[1:]); err != nil {
					return err
				}
			}
		}
		return nil
	}
}

// timeReclaim times statements until nine tenths of the disk have come back.
func timeReclaim(l *lab.Lab, ctx context.Context, p *lab.Peer, name string, statements []string) error {
	before, err := p.SizeWithoutLogs()
	if err != nil {
		return err
	}
	start, after := time.Now(), before
	const patience, ownFiles = time.Minute, 30 // megabytes of an empty PostgreSQL
	for err = p.Exec(ctx, statements...); err == nil && after > before/10+ownFiles; time.Sleep(10 * time.Millisecond) {
		if after, err = p.SizeWithoutLogs(); time.Since(start) > patience {
			return fmt.Errorf("%s: %s still has %.0f of %.0f MB", name, p.System, after, before)
		}
	}
	l.Report.Add(name, report.Seconds, p.System, time.Since(start).Seconds())
	if err == nil {
		err = p.Settle(ctx)
	}
	if err == nil {
		after, err = p.SizeWithoutLogs()
	}
	l.Report.Add(name+": disk before", report.Megabytes, p.System, before)
	l.Report.Add(name+": disk after", report.Megabytes, p.System, after)
	return err
}
