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
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/pgbouncer")
	}
	if err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	// It reads its files as the server's owner, who can reach the server's directory.
	dir, err := os.MkdirTemp(pg.dir, "pooler-")
	if err != nil {
		t.Fatal(err)
	}
	p := &Server{dir: dir, owner: pg.owner}
	t.Cleanup(func() {
		if err := p.end(syscall.SIGKILL); err != nil {
			t.Error(err)
		}
	})
	if err := p.onFreePort("cannot listen", func() error { return p.startPooler(program, pg.Port, settings) }); err != nil {
		t.Fatal(err)
	}
	return p.Port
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
