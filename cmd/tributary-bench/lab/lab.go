// Package lab starts the servers of an experiment, times work on them in turn, and cleans up after them.
package lab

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

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tributarydb/tributary/cmd/tributary-bench/network"
	"github.com/tributarydb/tributary/cmd/tributary-bench/report"
	"github.com/tributarydb/tributary/fdw/pgtest"
)

const tributaryPackage = "github.com/tributarydb/tributary/cmd/tributary"

// Lab starts an experiment's servers, gathers its results, and cleans up after it.
// Both kinds of server keep their data in the temporary directory, and sync every commit.
type Lab struct {
	Binary string
	// source, unless empty, is the folder of the program to build.
	Source        string
	Settings      []string
	Profile       string
	PostgresMajor int
	Link          network.Link

	Report *report.Report
	undo   []func() error
}

// Defer has Close call undo.
func (l *Lab) Defer(undo func() error) { l.undo = append(l.undo, undo) }

// Close stops and removes everything, the latest first.
func (l *Lab) Close() (err error) {
	for _, undo := range slices.Backward(l.undo) {
		err = errors.Join(err, undo())
	}
	return err
}

// TempDir makes a folder that lasts until Close.
func (l *Lab) TempDir() (string, error) {
	dir, err := os.MkdirTemp("", "tributary-bench-")
	if err == nil {
		l.Defer(func() error { return os.RemoveAll(dir) })
	}
	return dir, err
}

func (l *Lab) findTributary(ctx context.Context) error {
	if l.Binary != "" {
		return nil
	}
	if l.Source == "" {
		source, err := exec.CommandContext(ctx, "go", "list", "-find", "-f", "{{.Dir}}", tributaryPackage).Output()
		if err != nil {
			if l.Binary, err = exec.LookPath("tributary"); err != nil {
				return errors.New("run this in Tributary's source tree, put tributary on the PATH, or give --tributary")
			}
			return nil
		}
		l.Source = strings.TrimSpace(string(source))
	}
	dir, err := l.TempDir()
	if err != nil {
		return err
	}
	log.Print("building tributary")
	l.Binary = filepath.Join(dir, "tributary")
	build := exec.CommandContext(ctx, "go", "build", "-o", l.Binary, ".")
	build.Dir, build.Stderr = l.Source, os.Stderr
	return build.Run()
}

// StartTributary runs a server in a process of its own, with settings that the command line may override.
func (l *Lab) StartTributary(ctx context.Context, settings ...string) (*Peer, error) {
	return l.StartOnHome(ctx, "", settings...)
}

// StartOnHome is startTributary for a coordinator whose home has a URL, unless that is empty.
func (l *Lab) StartOnHome(ctx context.Context, home string, settings ...string) (*Peer, error) {
	if err := l.findTributary(ctx); err != nil {
		return nil, err
	}
	dir, err := l.TempDir()
	if err != nil {
		return nil, err
	}
	l.Report.Commit = report.CommitOf(ctx, l.Binary, l.Source)
	args := []string{"serve", "-D", dir, "-p", "0", "--cpuprofile", l.Profile}
	if home != "" {
		args = append(args, "--home", home)
	}
	for _, setting := range slices.Concat(settings, l.Settings) {
		args = append(args, "-c", setting)
	}
	var cmd *exec.Cmd
	p := &Peer{System: report.Tributary, Dir: dir}
	p.Stop = func() error { return errors.Join(cmd.Process.Signal(syscall.SIGTERM), cmd.Wait()) }
	p.Start = func() error {
		cmd = exec.Command(l.Binary, args...)
		return p.launch(cmd)
	}
	if err := p.Start(); err != nil {
		return nil, err
	}
	l.Defer(p.Stop)
	return p, l.Connect(ctx, p)
}

// launch starts Tributary, and returns once it has said its port.
func (p *Peer) launch(cmd *exec.Cmd) error {
	cmd.Stderr = os.Stderr
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	p.PID = cmd.Process.Pid
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if _, err := fmt.Sscanf(lines.Text(), " psql -h 127.0.0.1 -p %d", &p.Port); err == nil {
			return nil
		}
	}
	return errors.Join(errors.New("tributary did not start"), cmd.Wait())
}

// StartPostgres runs a server that lasts until Close.
func (l *Lab) StartPostgres(ctx context.Context, settings map[string]string) (*Peer, error) {
	server, err := pgtest.Start(pgtest.Config{Major: l.PostgresMajor, Settings: settings})
	if err != nil {
		return nil, err
	}
	l.Defer(server.Stop)
	p := &Peer{System: report.Postgres, Port: server.Port, Start: server.Restart, Stop: server.Shutdown}
	if err := l.Connect(ctx, p); err != nil {
		return nil, err
	} else if p.Dir, _, err = p.Query(ctx, "SHOW data_directory"); err != nil {
		return nil, err
	}
	l.Report.Postgres = p.Conn.ParameterStatus("server_version")
	return p, nil
}

// StartRivals starts Tributary, and a PostgreSQL with room for all the data and no early checkpoints.
// The settings are Tributary's.
func (l *Lab) StartRivals(ctx context.Context, settings ...string) ([]*Peer, error) {
	ours, err := l.StartTributary(ctx, settings...)
	if err != nil {
		return nil, err
	}
	theirs, err := l.StartPostgres(ctx, map[string]string{
		"shared_buffers":                  "2GB",
		"max_wal_size":                    "8GB",
		"max_parallel_workers_per_gather": "2",
		"max_locks_per_transaction":       "2048",
	})
	return []*Peer{ours, theirs}, err
}

// Connect gives a peer its connection.
func (l *Lab) Connect(ctx context.Context, p *Peer) (err error) {
	if p.Conn, err = pgconn.Connect(ctx, p.URL()); err == nil {
		l.Defer(func() error { return p.Conn.Close(context.Background()) })
	}
	return err
}

// Another returns the same server with a connection of its own.
func (l *Lab) Another(ctx context.Context, p *Peer) (*Peer, error) {
	other := *p
	return &other, l.Connect(ctx, &other)
}
