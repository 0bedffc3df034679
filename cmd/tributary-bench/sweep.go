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
		scale := flags.Float64("scale", 1, "multiplies the experiment's rows")
		runs := countFlag(flags, "runs", 5, "timed runs of each query in each variant")
		duration := countFlag(flags, "seconds", 2, "the length of each pgbench run")
		return func(ctx context.Context, l *lab) error {
			given := map[string]bool{}
			flags.Visit(func(f *flag.Flag) { given[f.Name] = true })
			if !given["latency"] {
				l.link.Latency = f.Latency
			}
			if !given["bandwidth"] {
				l.link.Bandwidth = f.Bandwidth
			}
			f.Rows, l.report.Title, l.report.swept = max(1, int(float64(f.Rows)**scale)), f.Title, true
			return (&sweep{lab: l, sweepFile: f, runs: *runs, duration: *duration}).run(ctx)
		}
	}}, nil
}

func (s *sweep) run(ctx context.Context) error {
	if err := s.start(ctx); err != nil {
		return err
	}
	for i, q := range s.Queries {
		log.Printf("timing %s (%d of %d)", q.Name, i+1, len(s.Queries))
		if err := s.time(ctx, q); err != nil {
			return fmt.Errorf("%s: %w", q.Name, err)
		}
	}
	return nil
}

func (s *sweep) start(ctx context.Context) (err error) {
	if slices.ContainsFunc(s.Variants, func(v sweepVariant) bool { return v.Postgres }) {
		s.coordinators, err = s.startRivals(ctx)
	} else {
		s.coordinators = make([]*peer, 1)
		s.coordinators[0], err = s.startTributary(ctx)
	}
	servers := "CREATE EXTENSION postgres_fdw;"
	for i := 1; i <= s.Shards && err == nil; i++ {
		log.Printf("loading shard %d of %d", i, s.Shards)
		var shard *peer
		if shard, err = s.startShard(ctx, map[string]string{"max_prepared_transactions": "100"}); err != nil {
			break
		}
		err = s.prepare(ctx, shard, s.ShardSetup, i)
		servers += fmt.Sprintf(`CREATE SERVER s%[1]d FOREIGN DATA WRAPPER postgres_fdw
				OPTIONS (host '127.0.0.1', port '%[2]d', dbname 'postgres', async_capable 'true', fetch_size '10000');
			CREATE USER MAPPING FOR CURRENT_USER SERVER s%[1]d OPTIONS (user 'postgres');`, i, shard.port)
	}
	for i := 0; i < len(s.coordinators) && err == nil; i++ {
		log.Print("loading ", s.coordinators[i].system)
		err = s.prepare(ctx, s.coordinators[i], servers+s.Setup, 0)
	}
	return err
}

func (s *sweep) prepare(ctx context.Context, p *peer, script string, shard int) error {
	script, err := s.fill(script, shard)
	if err == nil {
		err = p.exec(ctx, script, "VACUUM ANALYZE")
	}
	if err == nil && p.system == postgres {
		err = p.exec(ctx, warmPostgres...)
	}
	return err
}

// contenders connects each variant, with its settings and the query's.
func (s *sweep) contenders(ctx context.Context, q sweepQuery) (peers []*peer, err error) {
	for _, v := range s.Variants {
		p := &peer{system: v.system(), port: s.coordinators[0].port}
		sets := []map[string]setting{q.set, v.Set, q.TributarySet}
		if v.Postgres {
			p.port, sets = s.coordinators[1].port, sets[:2]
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
	}
	return peers, nil
}

func (s *sweep) time(ctx context.Context, q sweepQuery) (err error) {
	for _, script := range []*string{&q.Before, &q.SQL, &q.Script} {
		if *script, err = s.fill(*script, 0); err != nil {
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
		result, err := bench.measure(ctx, p, s.duration, "-f", path)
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
