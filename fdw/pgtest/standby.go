package pgtest

import (
	"fmt"
	"maps"
	"os"
	"strconv"
	"testing"
)

// NewStandby starts a streaming standby of a server, with the same settings, that lasts as long as the test.
func NewStandby(t testing.TB, primary *Server) *Server {
	t.Helper()
	s := newCopy(t, primary)
	err := s.copyFrom(primary, "--write-recovery-conf")
	if err == nil {
		err = s.startOnFreePort()
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func newCopy(t testing.TB, primary *Server) *Server {
	s := &Server{Installation: primary.Installation, owner: primary.owner}
	s.settings = map[string]string{"wal_retrieve_retry_interval": "10ms"} // a promotion can wait that long
	maps.Copy(s.settings, primary.settings)
	t.Cleanup(func() {
		if err := s.Stop(); err != nil {
			t.Error(err)
		}
	})
	return s
}

func (s *Server) copyFrom(primary *Server, options ...string) (err error) {
	if s.dir, err = os.MkdirTemp("", "pgtest-"); err != nil {
		return err
	}
	if s.owner != nil {
		if err := os.Chown(s.dir, int(s.owner.Uid), int(s.owner.Gid)); err != nil {
			return err
		}
	}
	output, err := s.command("pg_basebackup", append(options, "--host=127.0.0.1", "--port="+strconv.Itoa(primary.Port), "--username=postgres",
		"--checkpoint=fast", "--no-sync")...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("pg_basebackup: %w\n%s", err, output)
	}
	return nil
}

// Replace crashes a primary, and promotes its standby, which is down, on the same port.
func (s *Server) Replace(primary *Server) error {
	if err := primary.Crash(); err != nil {
		return err
	}
	if err := s.Restart(); err != nil {
		return err
	}
	if output, err := s.command("pg_ctl", "promote").CombinedOutput(); err != nil {
		return fmt.Errorf("pg_ctl: %w\n%s", err, output)
	}
	s.Port = primary.Port
	return s.Restart()
}
