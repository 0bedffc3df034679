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

	"github.com/tributarydb/tributary/fdw/pgtest"
)

// sweep is the run of a sweepFile.
type sweep struct {
	*lab
	*sweepFile
	runs, duration int
	// coordinators has Tributary, and then PostgreSQL if any variant wants it.
	coordinators []*peer
}

func sweepExperiment(name string) (experiment, error) {
	f, err := readSweep(name)
	if err != nil {
		return experiment{}, err
	}
	return experiment{name, f.Title, func(flags *flag.FlagSet) func(context.Context, *lab) error {
		scale := flags.Float64("scale", 1, "multiplies the experiment's rows, or its workload's scale factor")
		flags.StringVar(&f.Dir, "dir", f.Dir, "the `folder` with the workload's schema.sql, TABLE.csv files and queries/NAME.sql")
		var servers []string
		flags.Func("server", "the `URL` of an existing PostgreSQL to put shards on; may be repeated", func(address string) error {
			servers = append(servers, address)
			return nil
		})
		runs := countFlag(flags, "runs", f.Runs, "timed runs of each query in each variant")
		duration := countFlag(flags, "seconds", 2, "the length of each pgbench run")
		return func(ctx context.Context, l *lab) error {
			given := map[string]bool{}
			flags.Visit(func(f *flag.Flag) { given[f.Name] = true })
			if given["latency"] {
				f.Latency = l.link.Latency
			}
			if given["bandwidth"] {
				f.Bandwidth = l.link.Bandwidth
			}
			if !given["seed"] && f.Seed != nil {
				l.report.Seed = *f.Seed
			}
			if servers != nil {
				f.Servers = servers
			}
			f.Scale *= *scale
			l.link, l.source = f.link, f.Program
			f.Rows, l.report.Title, l.report.swept = max(1, int(float64(f.Rows)**scale)), f.Title, true
			return (&sweep{lab: l, sweepFile: f, runs: *runs, duration: *duration}).run(ctx)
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
		s.report.addGeometricMeans()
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
		s.coordinators, err = s.startRivals(ctx)
	} else {
		s.coordinators = make([]*peer, 1)
		s.coordinators[0], err = s.startTributary(ctx)
	}
	for i := 0; i < len(shards) && err == nil; i++ {
		log.Printf("loading shard %d of %d", i+1, len(shards))
		err = s.prepare(ctx, shards[i].peer, s.ShardSetup, i+1)
	}
	for i := 0; i < len(s.coordinators) && err == nil; i++ {
		err = s.load(ctx, s.coordinators[i], shards, w)
	}
	for i := 0; i < len(shards) && err == nil && w != nil; i++ {
		err = shards[i].exec(ctx, "VACUUM ANALYZE")
	}
	return err
}

// load gives a coordinator its shards, the workload if there is one, and the file's setup.
func (s *sweep) load(ctx context.Context, p *peer, shards []sweepShard, w *workload) (err error) {
	log.Print("loading ", p.system)
	for i := 0; i < len(shards) && err == nil; i++ {
		err = shards[i].attach(ctx, p, i+1, w != nil && p.system == tributary)
	}
	if err == nil && w != nil {
		err = s.loadWorkload(ctx, p, w)
	}
	if err != nil {
		return err
	}
	return s.prepare(ctx, p, s.Setup, 0)
}

func (s *sweep) prepare(ctx context.Context, p *peer, script string, shard int) error {
	script, err := s.fill(script, shard, "")
	if err == nil {
		err = p.exec(ctx, script, "VACUUM ANALYZE")
	}
	if err == nil && p.system == postgres && (shard == 0 || len(s.Servers) == 0) { // that takes a superuser
		err = p.exec(ctx, warmPostgres...)
	}
	return err
}

// contenders connects each variant, with its settings and the query's.
func (s *sweep) contenders(ctx context.Context, q sweepQuery) (peers []*peer, err error) {
	for _, v := range s.Variants {
		p := &peer{system: v.system(), port: s.coordinators[0].port}
		sets := []map[string]setting{s.TributarySet, q.set, v.Set, q.TributarySet}
		if v.Postgres {
			p.port, sets = s.coordinators[1].port, sets[1:3]
		}
		for _, set := range sets {
			for name, value := range set {
				p.options += " -c " + name + "=" + strings.NewReplacer(`\`, `\\`, " ", `\ `).Replace(string(value))
			}
		}
		if err := s.connect(ctx, p); err != nil {
			return peers, fmt.Errorf("%s: %w", p.system, err)
		}
		peers = append(peers, p)
		before, err := s.fill(v.Before, 0, q.SQL)
		if err == nil {
			err = p.exec(ctx, before)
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
	if err := inTurn(1, s.coordinators, func(p *peer) error { return p.exec(ctx, q.Before) }); err != nil {
		return err
	}
	peers, err := s.contenders(ctx, q)
	// Their connections to the shards go with them.
	defer func() { err = errors.Join(err, inTurn(1, peers, func(p *peer) error { return p.conn.Close(ctx) })) }()
	if err != nil {
		return err
	} else if q.Script == "" {
		return s.raceDigests(ctx, q.Name, q.SQL, s.runs, peers)
	} else if err := s.raceDigests(ctx, q.Name, q.SQL, 0, peers); err != nil {
		return err
	}
	installation, findErr := pgtest.Find(s.postgresMajor)
	dir, err := s.tempDir()
	path, clients := filepath.Join(dir, "script"), max(1, q.Clients)
	if err = errors.Join(err, findErr); err == nil {
		err = os.WriteFile(path, []byte(q.Script), 0o600)
	}
	if err != nil {
		return err
	}
	bench := &pgbench{clients: &clients, program: filepath.Join(installation.Bin, "pgbench")}
	return inTurn(s.runs, peers, func(p *peer) error {
		result, err := bench.measure(ctx, p, s.duration, "-f", path, fmt.Sprint("--random-seed=", s.report.Seed))
		s.report.add(q.Name, perSecond, p.system, result.rate)
		return err
	})
}

// raceDigests is race for results of any size, which it does not keep.
func (l *lab) raceDigests(ctx context.Context, name, sql string, runs int, peers []*peer) error {
	want, err := peers[0].digest(ctx, sql)
	if err != nil {
		return fmt.Errorf("%s: %w", peers[0].system, err)
	}
	check := func(p *peer) error {
		got, err := p.digest(ctx, sql)
		if err != nil || got != want {
			return errors.Join(fmt.Errorf("%s did not give the answer of %s", p.system, peers[0].system), err)
		}
		return nil
	}
	if err := inTurn(1, peers[1:], check); err != nil {
		return err
	}
	return inTurn(runs, peers, func(p *peer) error {
		start := time.Now()
		err := check(p)
		l.report.add(name, milliseconds, p.system, time.Since(start).Seconds()*1000)
		return err
	})
}
