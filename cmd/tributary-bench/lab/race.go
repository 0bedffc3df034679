package lab

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/tributarydb/tributary/cmd/tributary-bench/report"
)

// TimeOnce times statements that change something, and so run only once, on each peer in turn. Then check must give one answer on all.
func (l *Lab) TimeOnce(ctx context.Context, name string, peers []*Peer, run func(*Peer) error, check string) error {
	var want string
	for i, p := range peers {
		log.Printf("timing %s: %s", name, p.System)
		start := time.Now()
		if err := run(p); err != nil {
			return err
		}
		l.Report.Add(name, report.Seconds, p.System, time.Since(start).Seconds())
		got, _, err := p.Query(ctx, check)
		if err != nil {
			return err
		} else if i > 0 && got != want {
			return fmt.Errorf("after %s, %s answered %.200q, not %.200q", name, p.System, got, want)
		}
		// What a server has left for later must not slow the next.
		if want, err = got, p.Settle(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Running returns a function that runs statements on a peer.
func Running(ctx context.Context, statements ...string) func(*Peer) error {
	return func(p *Peer) error { return p.Exec(ctx, statements...) }
}

// InTurn calls f runs times for each peer, changing which goes first so that drift favours none.
func InTurn[P any](runs int, peers []P, f func(P) error) error {
	for run := range runs {
		for i := range peers {
			if err := f(peers[(run+i)%len(peers)]); err != nil {
				return err
			}
		}
	}
	return nil
}

// Runner is a system in a race, and the way to time a query on it.
type Runner struct {
	System report.System
	Run    func(sql string) (time.Duration, error)
}

// Race times a query on each peer, after one run to warm it, and checks that every answer is the same.
// Bystanders are timed in turn with the peers, but not checked.
func (l *Lab) Race(ctx context.Context, name, sql string, runs int, peers []*Peer, bystanders ...Runner) error {
	log.Print("timing ", name)
	for _, r := range bystanders {
		if _, err := r.Run(sql); err != nil {
			return err
		}
	}
	var want string
	var runners []Runner
	for _, p := range peers {
		var err error
		if want, _, err = p.Query(ctx, sql); err != nil {
			return err
		}
		runners = append(runners, Runner{p.System, func(sql string) (time.Duration, error) {
			got, elapsed, err := p.Query(ctx, sql)
			if err == nil && got != want {
				err = fmt.Errorf("%s: %s answered %.200q, not %.200q", sql, p.System, got, want)
			}
			return elapsed, err
		}})
	}
	return InTurn(runs, append(runners, bystanders...), func(r Runner) error {
		elapsed, err := r.Run(sql)
		l.Report.Add(name, report.Milliseconds, r.System, elapsed.Seconds()*1000)
		return err
	})
}
