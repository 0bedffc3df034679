package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tributarydb/tributary/cmd/tributary-bench/lab"
	"github.com/tributarydb/tributary/cmd/tributary-bench/report"
	"github.com/tributarydb/tributary/fdw/pgtest"
)

// sweep is the run of a sweepFile.
type sweep struct {
	*lab.Lab
	*sweepFile
	runs, duration int
	// coordinators has Tributary, and then PostgreSQL if any variant wants it.
	coordinators []*lab.Peer
}

func sweepExperiment(name string) (experiment, error) {
	f, err := readSweep(name)
	if err != nil {
		return experiment{}, err
	}
	return experiment{name, f.Title, func(flags *flag.FlagSet) func(context.Context, *lab.Lab) error {
		scale := flags.Float64("scale", 1, "multiplies the experiment's rows, or its workload's scale factor")
		flags.StringVar(&f.Dir, "dir", f.Dir, "the `folder` with the workload's schema.sql, TABLE.csv files and queries/NAME.sql")
		var servers []string
		flags.Func("server", "the `URL` of an existing PostgreSQL to put shards on; may be repeated", func(address string) error {
			servers = append(servers, address)
			return nil
		})
		runs := lab.CountFlag(flags, "runs", f.Runs, "timed runs of each query in each variant")
		duration := lab.CountFlag(flags, "seconds", 2, "the length of each pgbench run")
		return func(ctx context.Context, l *lab.Lab) error {
			given := map[string]bool{}
			flags.Visit(func(f *flag.Flag) { given[f.Name] = true })
			if given["latency"] {
				f.Latency = l.Link.Latency
			}
			if given["bandwidth"] {
				f.Bandwidth = l.Link.Bandwidth
			}
			if !given["seed"] && f.Seed != nil {
				l.Report.Seed = *f.Seed
			}
			if servers != nil {
				f.Servers = servers
			}
			f.Scale *= *scale
			l.Link, l.Source = f.Link, f.Program
			f.Rows, l.Report.Title, l.Report.Swept = max(1, int(float64(f.Rows)**scale)), f.Title, true
			return (&sweep{Lab: l, sweepFile: f, runs: *runs, duration: *duration}).run(ctx)
		}
	}}, nil
}

func (s *sweep) run(ctx context.Context) error {
	if err := s.start(ctx); err != nil {
		return err
	}
	s.expand()
	for i, q := range s.Queries {
		log.Printf("timing %s (%d of %d)", q.Name, i+1, len(s.Queries))
		if err := s.time(ctx, q); err != nil {
			return fmt.Errorf("%s: %w", q.Name, err)
		}
	}
	if s.Workload != "" && len(s.Across) == 0 && !slices.ContainsFunc(s.Queries, func(q sweepQuery) bool { return q.Script != "" }) {
		s.Report.AddGeometricMeans()
	}
	return nil
}

func (s *sweep) start(ctx context.Context) (err error) {
	var w *workload
	if s.Workload != "" {
		if w, err = s.findWorkload(); err != nil {
			return err
		}
		for _, q := range w.queries {
			s.Queries = append(s.Queries, sweepQuery{Name: q.name, SQL: q.sql, verbatim: true})
		}
	}
	shards, err := s.startShards(ctx) // first, so that they stop last
	if err != nil {
		return err
	}
	if slices.ContainsFunc(s.Variants, func(v sweepVariant) bool { return v.Postgres }) {
		s.coordinators, err = s.StartRivals(ctx)
	} else {
		s.coordinators = make([]*lab.Peer, 1)
		s.coordinators[0], err = s.StartTributary(ctx)
	}
	for i := 0; i < len(shards) && err == nil; i++ {
		log.Printf("loading shard %d of %d", i+1, len(shards))
		err = s.prepare(ctx, shards[i].Peer, s.ShardSetup, i+1)
	}
	for i := 0; i < len(s.coordinators) && err == nil; i++ {
		err = s.load(ctx, s.coordinators[i], shards, w)
	}
	for i := 0; i < len(shards) && err == nil && w != nil; i++ {
		err = shards[i].Exec(ctx, "VACUUM ANALYZE")
	}
	return err
}

// load gives a coordinator its shards, the workload if there is one, and the file's setup.
func (s *sweep) load(ctx context.Context, p *lab.Peer, shards []sweepShard, w *workload) (err error) {
	log.Print("loading ", p.System)
	for i := 0; i < len(shards) && err == nil; i++ {
		err = shards[i].attach(ctx, p, i+1, w != nil && p.System == report.Tributary)
	}
	if err == nil && w != nil {
		err = s.loadWorkload(ctx, p, w)
	}
	if err != nil {
		return err
	}
	return s.prepare(ctx, p, s.Setup, 0)
}

func (s *sweep) prepare(ctx context.Context, p *lab.Peer, script string, shard int) error {
	script, err := s.fill(script, shard, "")
	if err == nil {
		err = p.Exec(ctx, script, "VACUUM ANALYZE")
	}
	if err == nil && p.System == report.Postgres && (shard == 0 || len(s.Servers) == 0) { // that takes a superuser
		err = p.Exec(ctx, warmPostgres...)
	}
	return err
}

// contenders connects each variant, with its settings and the query's.
func (s *sweep) contenders(ctx context.Context, q sweepQuery) (peers []*lab.Peer, err error) {
	for _, v := range s.Variants {
		p := &lab.Peer{System: v.system(), Port: s.coordinators[0].Port}
		sets := []map[string]setting{s.TributarySet, q.set, v.Set, q.TributarySet}
		if v.Postgres {
			p.Port, sets = s.coordinators[1].Port, sets[1:3]
		}
		for _, set := range sets {
			for name, value := range set {
				p.Options += " -c " + name + "=" + strings.NewReplacer(`\`, `\\`, " ", `\ `).Replace(string(value))
			}
		}
		if err := s.Connect(ctx, p); err != nil {
			return peers, fmt.Errorf("%s: %w", p.System, err)
		}
		peers = append(peers, p)
		before, err := s.fill(v.Before, 0, q.SQL)
		if err == nil {
			err = p.Exec(ctx, before)
		}
		if err != nil {
			return peers, err
		}
	}
	return peers, nil
}

func (s *sweep) time(ctx context.Context, q sweepQuery) (err error) {
	for _, script := range []*string{&q.Before, &q.SQL, &q.Script} {
		if q.verbatim {
			break
		} else if *script, err = s.fill(*script, 0, ""); err != nil {
			return err
		}
	}
	if err := lab.InTurn(1, s.coordinators, func(p *lab.Peer) error { return p.Exec(ctx, q.Before) }); err != nil {
		return err
	}
	peers, err := s.contenders(ctx, q)
	// Their connections to the shards go with them.
	defer func() {
		err = errors.Join(err, lab.InTurn(1, peers, func(p *lab.Peer) error { return p.Conn.Close(ctx) }))
	}()
	if err != nil {
		return err
	} else if q.Script == "" {
		return raceDigests(s.Lab, ctx, q.Name, q.SQL, s.runs, peers)
	} else if err := raceDigests(s.Lab, ctx, q.Name, q.SQL, 0, peers); err != nil {
		return err
	}
	installation, findErr := pgtest.Find(s.PostgresMajor)
	dir, err := s.TempDir()
	path, clients := filepath.Join(dir, "script"), max(1, q.Clients)
	if err = errors.Join(err, findErr); err == nil {
		err = os.WriteFile(path, []byte(q.Script), 0o600)
	}
	if err != nil {
		return err
	}
	bench := &pgbench{clients: &clients, program: filepath.Join(installation.Bin, "pgbench")}
	return lab.InTurn(s.runs, peers, func(p *lab.Peer) error {
		result, err := bench.measure(ctx, p, s.duration, "-f", path, fmt.Sprint("--random-seed=", s.Report.Seed))
		s.Report.Add(q.Name, report.PerSecond, p.System, result.rate)
		return err
	})
}

// raceDigests is race for results of any size, which it does not keep.
func raceDigests(l *lab.Lab, ctx context.Context, name, sql string, runs int, peers []*lab.Peer) error {
	want, err := digestOf(peers[0], ctx, sql)
	if err != nil {
		return fmt.Errorf("%s: %w", peers[0].System, err)
	}
	check := func(p *lab.Peer) error {
		got, err := digestOf(p, ctx, sql)
		if err != nil || got != want {
			return errors.Join(fmt.Errorf("%s did not give the answer of %s", p.System, peers[0].System), err)
		}
		return nil
	}
	if err := lab.InTurn(1, peers[1:], check); err != nil {
		return err
	}
	return lab.InTurn(runs, peers, func(p *lab.Peer) error {
		start := time.Now()
		err := check(p)
		l.Report.Add(name, report.Milliseconds, p.System, time.Since(start).Seconds()*1000)
		return err
	})
}
