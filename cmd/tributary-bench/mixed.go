package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"strconv"
	"sync"
	"time"

	"github.com/tributarydb/tributary/cmd/tributary-bench/lab"
	"github.com/tributarydb/tributary/cmd/tributary-bench/report"
)

// mixedWork is one client's loop.
type mixedWork struct {
	name string
	next func() []string
	// pause is the wait between two turns.
	pause time.Duration
	peer  *lab.Peer
}

func defineMixed(flags *flag.FlagSet) func(context.Context, *lab.Lab) error {
	minutes := flags.Float64("minutes", 20, "the length of the run; a snapshot is held for its middle half")
	readings := lab.CountFlag(flags, "readings", 20, "how many to take")
	rows := lab.CountFlag(flags, "rows", 5_000_000, "rows in the table that is updated and scanned")
	return func(ctx context.Context, l *lab.Lab) error {
		p, err := l.StartTributary(ctx, "max_server_memory=400MB", "shared_buffers=512MB", "synchronous_commit=off")
		if err != nil {
			return err
		} else if err := errors.Join(p.Exec(ctx, append(accountTable(*rows), queueTable(100)...)...), p.Settle(ctx)); err != nil {
			return err
		}
		live, err := p.SizeWithoutLogs()
		if l.Report.Add("live data", report.Megabytes, p.System, live); err != nil {
			return err
		}
		// A transfer keeps the total, so every scan has one right answer.
		const total = "SELECT count(*), sum(balance) FROM account"
		want, _, err := p.Query(ctx, total)
		if err != nil {
			return err
		}
		account := func() string { return strconv.Itoa(1 + rand.IntN(*rows)) }
		work := []*mixedWork{
			{name: "queue", next: func() []string { return []string{enqueue, dequeue} }},
			{name: "transfers", next: func() []string {
				return []string{"BEGIN", "UPDATE account SET balance = balance - 1 WHERE id = " + account(),
					"UPDATE account SET balance = balance + 1 WHERE id = " + account(), "COMMIT"}
			}},
			{name: "scans", next: func() []string { return []string{total} }, pause: 200 * time.Millisecond},
		}
		for _, w := range work {
			if w.peer, err = l.Another(ctx, p); err != nil {
				return err
			}
		}
		interval := time.Duration(*minutes*float64(time.Minute)) / time.Duration(*readings)
		for reading := range *readings {
			if err := holdSnapshot(p, ctx, reading, *readings, want, total); err != nil {
				return err
			}
			prefix := fmt.Sprintf("at %v: ", time.Duration(reading+1)*interval)
			log.Print(prefix, "running")
			if err := runMixed(l, ctx, work, interval, prefix, want); err != nil {
				return err
			}
			tables, err := p.SizeWithoutLogs()
			l.Report.Add(prefix+"disk without logs", report.Megabytes, p.System, tables)
			if err := errors.Join(err, l.RecordFootprint(p, prefix, lab.ResidentNow)); err != nil {
				return err
			}
		}
		return nil
	}
}

// holdSnapshot takes one before the second quarter of the readings, and checks and ends it before the last.
func holdSnapshot(p *lab.Peer, ctx context.Context, reading, readings int, want, total string) error {
	sql := "BEGIN ISOLATION LEVEL REPEATABLE READ; " + total
	if reading == readings*3/4 {
		sql = total + "; COMMIT"
	} else if reading != readings/4 {
		return nil
	}
	got, _, err := p.Query(ctx, sql)
	if err == nil && got != want {
		err = fmt.Errorf("the snapshot sees %s, not %s", got, want)
	}
	return err
}

// runMixed runs all the work side by side for a while. Whatever returns rows must return want.
func runMixed(l *lab.Lab, ctx context.Context, work []*mixedWork, duration time.Duration, prefix, want string) error {
	var clients sync.WaitGroup
	errs, counts, busy := make([]error, len(work)), make([]int, len(work)), make([]time.Duration, len(work))
	for i, w := range work {
		clients.Go(func() {
			for end := time.Now().Add(duration); time.Now().Before(end) && errs[i] == nil; time.Sleep(w.pause) {
				statements := w.next()
				for k := 0; k < len(statements) && errs[i] == nil; k++ {
					got, elapsed, err := w.peer.Query(ctx, statements[k])
					if errs[i], busy[i] = err, busy[i]+elapsed; got != "" && got != want {
						errs[i] = fmt.Errorf("a scan gave %s, not %s", got, want)
					}
				}
				counts[i]++
			}
		})
	}
	clients.Wait()
	for i, w := range work {
		l.Report.Add(prefix+w.name, report.PerSecond, w.peer.System, float64(counts[i])/busy[i].Seconds())
	}
	return errors.Join(errs...)
}
