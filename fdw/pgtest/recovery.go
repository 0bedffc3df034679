package pgtest

import (
	"errors"
	"maps"
	"path/filepath"
	"testing"
)

// NewBaseBackup copies a server, which must keep the WAL that it writes from now on. The copy is down until Recover.
func NewBaseBackup(t testing.TB, primary *Server) *Server {
	t.Helper()
	s := newCopy(t, primary)
	if err := s.copyFrom(primary); err != nil {
		t.Fatal(err)
	}
	return s
}

// Recover crashes a server, replays its WAL on its base backup up to a restore point, and promotes that on the same port.
func (s *Server) Recover(primary *Server, point string) error {
	if err := errors.Join(primary.Crash(), s.WriteFile("recovery.signal", nil)); err != nil {
		return err
	}
	maps.Copy(s.settings, map[string]string{
		"restore_command":      "cp '" + filepath.Join(primary.dir, "data", "pg_wal") + "/%f' %p",
		"recovery_target_name": point, "recovery_target_action": "promote", "hot_standby": "off",
	})
	s.Port = primary.Port
	return s.start()
}
