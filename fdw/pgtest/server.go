package pgtest

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const startTimeout = 2 * time.Minute

// Config says what server to start.
type Config struct {
	Major    int               // or AnyVersion
	Settings map[string]string // over the defaults, which are PostgreSQL's but for UTC and prepared transactions
}

// Server is a PostgreSQL cluster in UTF8 and the locale C.UTF-8, which trusts the superuser postgres.
// Its methods are for one goroutine at a time.
type Server struct {
	Installation
	Port int

	dir      string
	owner    *syscall.Credential // nil for the current user
	settings map[string]string
	process  *os.Process   // nil while it is down
	exited   chan struct{} // closed once process has ended
}

// Start makes a cluster and returns once it accepts connections. The caller must Stop it.
func Start(c Config) (*Server, error) {
	installation, err := Find(c.Major)
	if err != nil {
		return nil, err
	}
	s := &Server{Installation: installation, settings: c.Settings}
	if s.dir, err = os.MkdirTemp("", "pgtest-"); err != nil {
		return nil, err
	}
	if err = s.initialize(); err == nil {
		err = s.startOnFreePort()
	}
	if err != nil {
		return nil, errors.Join(err, s.Stop())
	}
	return s, nil
}

// URL connects to a database as the superuser.
func (s *Server) URL(database string) string {
	return fmt.Sprintf("postgres://postgres@127.0.0.1:%d/%s?sslmode=disable", s.Port, database)
}

// Log is what the server has logged since it was last started.
func (s *Server) Log() string {
	log, err := os.ReadFile(filepath.Join(s.dir, "log"))
	if err != nil {
		return err.Error()
	}
	return string(log)
}

// WriteFile puts a file in the data directory, for only the server to read.
func (s *Server) WriteFile(name string, content []byte) error {
	path := filepath.Join(s.dir, "data", name)
	if err := os.WriteFile(path, content, 0o600); err != nil || s.owner == nil {
		return err
	}
	return os.Chown(path, int(s.owner.Uid), int(s.owner.Gid))
}

// Stop ends the server and deletes its data. It may be called again.
func (s *Server) Stop() error { return errors.Join(s.Crash(), os.RemoveAll(s.dir)) }

// Shutdown stops the server cleanly, and keeps its files.
func (s *Server) Shutdown() error { return s.end(syscall.SIGINT) }

// Crash ends the server at once, with no checkpoint, so that Restart has to recover.
func (s *Server) Crash() error { return s.end(syscall.SIGQUIT) }

// Restart starts the server again on the same port. If it is up, it is first shut down cleanly.
func (s *Server) Restart() error {
	if err := s.end(syscall.SIGINT); err != nil {
		return err
	}
	return s.start()
}

func (s *Server) end(signal os.Signal) error {
	if s.process == nil {
		return nil
	}
	if err := s.process.Signal(signal); err != nil && !errors.Is(err, os.ErrProcessDone) {
		return err
	}
	<-s.exited
	s.process = nil
	return nil
}

func (s *Server) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.Bin, program), append([]string{"-D", "data"}, args...)...)
	cmd.Dir, cmd.Env = s.dir, append(os.Environ(), "LC_ALL=C", "TZ=UTC")
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: s.owner}
	return cmd
}

func (s *Server) initialize() error {
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root
		nobody, err := user.Lookup("nobody")
		if err != nil {
			return err
		}
		uid, uidErr := strconv.Atoi(nobody.Uid)
		gid, gidErr := strconv.Atoi(nobody.Gid)
		if err := errors.Join(uidErr, gidErr, os.Chown(s.dir, uid, gid)); err != nil {
			return err
		}
		s.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	}
	output, err := s.command("initdb", "--encoding=UTF8", "--lc-collate=C.UTF-8", "--lc-ctype=C.UTF-8", "--locale=C", "--auth=trust", "--username=postgres", "--no-sync").CombinedOutput()
	if err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, output)
	}
	return nil
}

func (s *Server) startOnFreePort() error { return s.onFreePort("could not bind", s.start) }

// onFreePort tries again if another process takes the port first, which the log then says in some words.
func (s *Server) onFreePort(taken string, start func() error) error {
	for attempt := 1; ; attempt++ {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		s.Port = listener.Addr().(*net.TCPAddr).Port
		if err := listener.Close(); err != nil {
			return err
		}
		if err := start(); err == nil || attempt == 5 || !strings.Contains(s.Log(), taken) {
			return err
		}
	}
}

func (s *Server) start() error {
	args := []string{"-p", strconv.Itoa(s.Port), "-h", "127.0.0.1", "-c", "unix_socket_directories=",
		"-c", "timezone=UTC", "-c", "max_prepared_transactions=200"}
	for name, value := range s.settings {
		args = append(args, "-c", name+"="+value)
	}
	if err := s.launch(s.command("postgres", args...)); err != nil {
		return err
	}
	// It watches the lock file, since whatever answers on the port may be another server.
	return s.await(func() bool {
		lock, _ := os.ReadFile(filepath.Join(s.dir, "data", "postmaster.pid")) // absent at first
		return bytes.HasPrefix(lock, fmt.Appendln(nil, s.process.Pid)) && bytes.Contains(lock, []byte("\nready"))
	})
}

func (s *Server) launch(cmd *exec.Cmd) error {
	log, err := os.Create(filepath.Join(s.dir, "log"))
	if err != nil {
		return err
	}
	cmd.Stdout, cmd.Stderr = log, log
	dieWithParent(cmd.SysProcAttr)

	started, exited := make(chan error), make(chan struct{})
	go func() {
		runtime.LockOSThread() // the parent whose death counts is the thread, not the process
		defer close(exited)
		err := cmd.Start()
		started <- err
		if err == nil {
			_ = cmd.Wait() // the log says more than the exit status
		}
	}()
	err = <-started
	s.process, s.exited = cmd.Process, exited
	return errors.Join(err, log.Close())
}

func (s *Server) await(ready func() bool) error {
	timeout := time.After(startTimeout)
	for !ready() {
		select {
		case <-s.exited:
			return fmt.Errorf("the server exited while starting:\n%s", s.Log())
		case <-timeout:
			return fmt.Errorf("the server was not ready after %v:\n%s", startTimeout, s.Log())
		case <-time.After(10 * time.Millisecond):
		}
	}
	return nil
}
