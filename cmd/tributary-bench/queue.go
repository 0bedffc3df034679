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

// A cycle is two transactions, neither of which waits for the disk.
const (
	enqueue = "INSERT INTO job (payload) VALUES ('send the weekly report')"
	dequeue = "DELETE FROM job WHERE id = (SELECT id FROM job ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED)"
)

func queueTable(jobs int) []string {
	return []string{
		"CREATE TABLE job (id bigserial PRIMARY KEY, payload text)",
		fmt.Sprintf("INSERT INTO job (payload) SELECT 'first' FROM generate_series(1, %d)", jobs),
	}
}

func defineQueue(flags *flag.FlagSet) func(context.Context, *lab.Lab) error {
	cycles := lab.CountFlag(flags, "cycles", 1_000_000, "cycles of each kind")
	size := lab.CountFlag(flags, "rows", 100, "rows in each table")
	patience := flags.Duration("patience", time.Minute, "how long PostgreSQL, which slows down between vacuums, gets for each kind")
	return func(ctx context.Context, l *lab.Lab) error {
		peers, err := l.StartRivals(ctx)
		if err != nil {
			return err
		}
		for _, p := range peers {
			err := p.Exec(ctx, append(queueTable(*size), "SET synchronous_commit = off", "CREATE TABLE setting (key int PRIMARY KEY, value text)",
				fmt.Sprintf("INSERT INTO setting SELECT n, 'first' FROM generate_series(1, %d) n", *size), "ANALYZE")...)
			if err != nil {
				return err
			}
		}
		for _, kind := range []cycleKind{
			{"queue", enqueue, dequeue, "job"},
			{"one key", "DELETE FROM setting WHERE key = 1", "INSERT INTO setting VALUES (1, 'again')", "setting"},
		} {
			for _, p := range peers {
				if err := timeCycles(l, ctx, p, kind, *cycles, *patience); err != nil {
					return err
				}
			}
			if err := l.Race(ctx, kind.name+": a count afterwards", "SELECT count(*) FROM "+kind.table, 3, peers); err != nil {
				return err
			}
		}
		return l.RecordFootprint(peers[0], "", lab.ResidentPeak)
	}
}

type cycleKind struct{ name, first, second, table string }

// timeCycles runs them in a procedure, so that the network does not hide their cost.
func timeCycles(l *lab.Lab, ctx context.Context, p *lab.Peer, kind cycleKind, cycles int, patience time.Duration) error {
	log.Printf("timing %s: %s", kind.name, p.System)
	err := p.Exec(ctx, fmt.Sprintf(`CREATE OR REPLACE PROCEDURE cycle(n int) LANGUAGE plpgsql AS $$
		BEGIN FOR i IN 1..n LOOP %s; COMMIT; %s; COMMIT; END LOOP; END $$`, kind.first, kind.second))
	step, start := min(cycles, 5000), time.Now()
	var rates []float64
	for err == nil && len(rates) < cycles/step && (p.System == report.Tributary || time.Since(start) < patience) {
		var elapsed time.Duration
		_, elapsed, err = p.Query(ctx, fmt.Sprintf("CALL cycle(%d)", step))
		rates = append(rates, float64(step)/elapsed.Seconds())
	}
	if err != nil {
		return err
	}
	tenth := max(len(rates)/10, 1)
	l.Report.Add(kind.name+": cycles run", report.Times, p.System, float64(step*len(rates)))
	l.Report.Add(kind.name+": first 5,000", report.PerSecond, p.System, rates[0])
	l.Report.Add(kind.name+": first tenth", report.PerSecond, p.System, report.Median(rates[:tenth]))
	l.Report.Add(kind.name+": last tenth", report.PerSecond, p.System, report.Median(rates[len(rates)-tenth:]))
	l.Report.Add(kind.name+": all", report.PerSecond, p.System, float64(step*len(rates))/time.Since(start).Seconds())
	return nil
}
