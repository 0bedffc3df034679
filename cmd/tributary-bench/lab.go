package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tributarydb/tributary/fdw/pgtest"
)

const tributaryPackage = "github.com/tributarydb/tributary/cmd/tributary"

// lab starts an experiment's servers, gathers its results, and cleans up after it.
// Both kinds of server keep their data in the temporary directory, and sync every commit.
type lab struct {
	binary string
	// source, unless empty, is the folder of the program to build.
	source        string
	settings      []string
	profile       string
	postgresMajor int
	link          link

	report *report
	undo   []func() error
}

func (l *lab) close() (err error) {
	for _, undo := range slices.Backward(l.undo) {
		err = errors.Join(err, undo())
	}
	return err
}

func (l *lab) tempDir() (string, error) {
	dir, err := os.MkdirTemp("", "tributary-bench-")
	if err == nil {
		l.undo = append(l.undo, func() error { return os.RemoveAll(dir) })
	}
	return dir, err
}

func (l *lab) findTributary(ctx context.Context) error {
	if l.binary != "" {
		return nil
	}
	if l.source == "" {
		source, err := exec.CommandContext(ctx, "go", "list", "-find", "-f", "{{.Dir}}", tributaryPackage).Output()
		if err != nil {
			if l.binary, err = exec.LookPath("tributary"); err != nil {
				return errors.New("run this in Tributary's source tree, put tributary on the PATH, or give --tributary")
			}
			return nil
		}
		l.source = strings.TrimSpace(string(source))
	}
	dir, err := l.tempDir()
	if err != nil {
		return err
	}
	log.Print("building tributary")
	l.binary = filepath.Join(dir, "tributary")
	build := exec.CommandContext(ctx, "go", "build", "-o", l.binary, ".")
	build.Dir, build.Stderr = l.source, os.Stderr
	return build.Run()
}

// startTributary runs a server in a process of its own, with settings that the command line may override.
func (l *lab) startTributary(ctx context.Context, settings ...string) (*peer, error) {
	return l.startOnHome(ctx, "", settings...)
}

// startOnHome is startTributary for a coordinator whose home has a URL, unless that is empty.
func (l *lab) startOnHome(ctx context.Context, home string, settings ...string) (*peer, error) {
	if err := l.findTributary(ctx); err != nil {
		return nil, err
	}
	dir, err := l.tempDir()
	if err != nil {
		return nil, err
	}
	l.report.Commit = commitOf(ctx, l.binary, l.source)
	args := []string{"serve", "-D", dir, "-p", "0", "--cpuprofile", l.profile}
	if home != "" {
		args = append(args, "--home", home)
	}
	for _, setting := range slices.Concat(settings, l.settings) {
		args = append(args, "-c", setting)
	}
	var cmd *exec.Cmd
	p := &peer{system: tributary, dir: dir}
	p.stop = func() error { return errors.Join(cmd.Process.Signal(syscall.SIGTERM), cmd.Wait()) }
	p.start = func() error {
		cmd = exec.Command(l.binary, args...)
		return p.launch(cmd)
	}
	if err := p.start(); err != nil {
		return nil, err
	}
	l.undo = append(l.undo, p.stop)
	return p, l.connect(ctx, p)
}

// launch starts Tributary, and returns once it has said its port.
func (p *peer) launch(cmd *exec.Cmd) error {
	cmd.Stderr = os.Stderr
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	p.pid = cmd.Process.Pid
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if _, err := fmt.Sscanf(lines.Text(), " psql -h 127.0.0.1 -p %d", &p.port); err == nil {
			return nil
		}
	}
	return errors.Join(errors.New("tributary did not start"), cmd.Wait())
}

func (l *lab) startPostgres(ctx context.Context, settings map[string]string) (*peer, error) {
	server, err := pgtest.Start(pgtest.Config{Major: l.postgresMajor, Settings: settings})
	if err != nil {
		return nil, err
	}
	l.undo = append(l.undo, server.Stop)
	p := &peer{system: postgres, port: server.Port, start: server.Restart, stop: server.Shutdown}
	if err := l.connect(ctx, p); err != nil {
		return nil, err
	} else if p.dir, _, err = p.query(ctx, "SHOW data_directory"); err != nil {
		return nil, err
	}
	l.report.Postgres = p.conn.ParameterStatus("server_version")
	return p, nil
}

// startRivals starts Tributary, and a PostgreSQL with room for all the data and no early checkpoints.
// The settings are Tributary's.
func (l *lab) startRivals(ctx context.Context, settings ...string) ([]*peer, error) {
	ours, err := l.startTributary(ctx, settings...)
	if err != nil {
		return nil, err
	}
	theirs, err := l.startPostgres(ctx, map[string]string{
		"shared_buffers":                  "2GB",
		"max_wal_size":                    "8GB",
		"max_parallel_workers_per_gather": "2",
		"max_locks_per_transaction":       "2048",
	})
	return []*peer{ours, theirs}, err
}

func (l *lab) connect(ctx context.Context, p *peer) (err error) {
	if p.conn, err = pgconn.Connect(ctx, p.url()); err == nil {
		l.undo = append(l.undo, func() error { return p.conn.Close(context.Background()) })
	}
	return err
}

// another returns the same server with a connection of its own.
func (l *lab) another(ctx context.Context, p *peer) (*peer, error) {
	other := *p
	return &other, l.connect(ctx, &other)
}

// timeOnce times statements that change something, and so run only once, on each peer in turn. Then check must give one answer on all.
func (l *lab) timeOnce(ctx context.Context, name string, peers []*peer, run func(*peer) error, check string) error {
	var want string
	for i, p := range peers {
		log.Printf("timing %s: %s", name, p.system)
		start := time.Now()
		if err := run(p); err != nil {
			return err
		}
		l.report.add(name, seconds, p.system, time.Since(start).Seconds())
		got, _, err := p.query(ctx, check)
		if err != nil {
			return err
		} else if i > 0 && got != want {
			return fmt.Errorf("after %s, %s answered %.200q, not %.200q", name, p.system, got, want)
		}
		// What a server has left for later must not slow the next.
		if want, err = got, p.settle(ctx); err != nil {
			return err
		}
	}
	return nil
}

// running returns a function that runs statements on a peer.
func running(ctx context.Context, statements ...string) func(*peer) error {
	return func(p *peer) error { return p.exec(ctx, statements...) }
}

// inTurn calls f runs times for each peer, changing which goes first so that drift favours none.
func inTurn[P any](runs int, peers []P, f func(P) error) error {
	for run := range runs {
		for i := range peers {
			if err := f(peers[(run+i)%len(peers)]); err != nil {
				return err
			}
		}
	}
	return nil
}

// runner is a system in a race, and the way to time a query on it.
type runner struct {
	system system
	run    func(sql string) (time.Duration, error)
}

// race times a query on each peer, after one run to warm it, and checks that every answer is the same.
// Bystanders are timed in turn with the peers, but not checked.
func (l *lab) race(ctx context.Context, name, sql string, runs int, peers []*peer, bystanders ...runner) error {
	log.Print("timing ", name)
	for _, r := range bystanders {
		if _, err := r.run(sql); err != nil {
			return err
		}
	}
	var want string
	var runners []runner
	for _, p := range peers {
		var err error
		if want, _, err = p.query(ctx, sql); err != nil {
			return err
		}
		runners = append(runners, runner{p.system, func(sql string) (time.Duration, error) {
			got, elapsed, err := p.query(ctx, sql)
			if err == nil && got != want {
				err = fmt.Errorf("%s: %s answered %.200q, not %.200q", sql, p.system, got, want)
			}
			return elapsed, err
		}})
	}
	return inTurn(runs, append(runners, bystanders...), func(r runner) error {
		elapsed, err := r.run(sql)
		l.report.add(name, milliseconds, r.system, elapsed.Seconds()*1000)
		return err
	})
}
