package engine

import (
	"runtime"
	"testing"
	"weak"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// A page that was loaded in bulk keeps its writer's stamp until it is next changed.
func TestStoredPagesDoNotKeepTheirSession(t *testing.T) {
	s := startServer(t, vfs.NewMem())
	c := s.connect()
	c.run("CREATE TABLE t AS SELECT n FROM generate_series(1, 1000) n")
	session := weak.Make(c.session)
	c.session.Close()
	c.session, s.sessions = nil, nil
	runtime.GC()
	if session.Value() != nil {
		t.Error("the closed session is still in memory")
	}
}
