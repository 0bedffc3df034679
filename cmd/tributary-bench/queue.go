package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"time"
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

func defineQueue(flags *flag.FlagSet) func(context.Context, *lab) error {
	cycles := countFlag(flags, "cycles", 1_000_000, "cycles of each kind")
	size := countFlag(flags, "rows", 100, "rows in each table")
	patience := flags.Duration("patience", time.Minute, "how long PostgreSQL, which slows down between vacuums, gets for each kind")
	return func(ctx context.Context, l *lab) error {
		peers, err := l.startRivals(ctx)
		if err != nil {
			return err
		}
		for _, p := range peers {
			err := p.exec(ctx, append(queueTable(*size), "SET synchronous_commit = off", "CREATE TABLE setting (key int PRIMARY KEY, value text)",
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
				if err := l.timeCycles(ctx, p, kind, *cycles, *patience); err != nil {
					return err
				}
			}
			if err := l.race(ctx, kind.name+": a count afterwards", "SELECT count(*) FROM "+kind.table, 3, peers); err != nil {
				return err
			}
		}
		return l.recordFootprint(peers[0], "", residentPeak)
	}
}

type cycleKind struct{ name, first, second, table string }

// timeCycles runs them in a procedure, so that the network does not hide their cost.
func (l *lab) timeCycles(ctx context.Context, p *peer, kind cycleKind, cycles int, patience time.Duration) error {
	log.Printf("timing %s: %s", kind.name, p.system)
	err := p.exec(ctx, fmt.Sprintf(`CREATE OR REPLACE PROCEDURE cycle(n int) LANGUAGE plpgsql AS $$
		BEGIN FOR i IN 1..n LOOP %s; COMMIT; %s; COMMIT; END LOOP; END $$`, kind.first, kind.second))
	step, start := min(cycles, 5000), time.Now()
	var rates []float64
	for err == nil && len(rates) < cycles/step && (p.system == tributary || time.Since(start) < patience) {
		var elapsed time.Duration
		_, elapsed, err = p.query(ctx, fmt.Sprintf("CALL cycle(%d)", step))
		rates = append(rates, float64(step)/elapsed.Seconds())
	}
	if err != nil {
		return err
	}
	tenth := max(len(rates)/10, 1)
	l.report.add(kind.name+": cycles run", times, p.system, float64(step*len(rates)))
	l.report.add(kind.name+": first 5,000", perSecond, p.system, rates[0])
	l.report.add(kind.name+": first tenth", perSecond, p.system, median(rates[:tenth]))
	l.report.add(kind.name+": last tenth", perSecond, p.system, median(rates[len(rates)-tenth:]))
	l.report.add(kind.name+": all", perSecond, p.system, float64(step*len(rates))/time.Since(start).Seconds())
	return nil
}
