package pgtest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// NewPooler starts a PgBouncer in front of a server, for as long as the test lasts, and returns its port.
// It has its default settings but for the given lines. Without PgBouncer the test is skipped, except under CI.
func NewPooler(t testing.TB, pg *Server, settings ...string) (port int) {
	t.Helper()
	port, stop, err := StartPooler(pg, settings...)
	if errors.Is(err, exec.ErrNotFound) && os.Getenv("CI") == "" {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := stop(); err != nil {
			t.Error(err)
		}
	})
	return port
}

// StartPooler is NewPooler outside a test.
func StartPooler(pg *Server, settings ...string) (port int, stop func() error, err error) {
	program, err := exec.LookPath("pgbouncer")
	if elsewhere, missing := exec.LookPath("/usr/sbin/pgbouncer"); err != nil && missing != nil {
		return 0, nil, err
	} else if err != nil {
		program = elsewhere
	}
	// It reads its files as the server's owner, who can reach the server's directory.
	dir, err := os.MkdirTemp(pg.dir, "pooler-")
	if err != nil {
		return 0, nil, err
	}
	p := &Server{dir: dir, owner: pg.owner}
	stop = func() error { return p.end(syscall.SIGKILL) }
	if err := p.onFreePort("cannot listen", func() error { return p.startPooler(program, pg.Port, settings) }); err != nil {
		return 0, nil, errors.Join(err, stop())
	}
	return p.Port, stop, nil
}

func (s *Server) startPooler(program string, serverPort int, settings []string) error {
	config := fmt.Sprintf(`[databases]
* = host=127.0.0.1 port=%d
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = trust
auth_file = users
%s
`, serverPort, s.Port, strings.Join(settings, "\n"))
	if err := errors.Join(os.Chmod(s.dir, 0o755), os.WriteFile(filepath.Join(s.dir, "config"), []byte(config), 0o644),
		os.WriteFile(filepath.Join(s.dir, "users"), []byte("\"postgres\" \"\"\n"), 0o644)); err != nil {
		return err
	}
	cmd := exec.Command(program, "config")
	cmd.Dir, cmd.SysProcAttr = s.dir, &syscall.SysProcAttr{Credential: s.owner}
	if err := s.launch(cmd); err != nil {
		return err
	}
	return s.await(func() bool { return strings.Contains(s.Log(), "process up") })
}
