package engine

import (
	"flag"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/sql/vector"
)

var seeds = flag.Int("seeds", 2, "how many seeds each random test runs")

func forSeeds(t *testing.T, run func(t *testing.T, seed uint64)) {
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { run(t, seed) })
	}
}

// testServer is an engine with tiny pages and a tiny cache, so that a few rows reach every path.
type testServer struct {
	*Engine
	t        testing.TB
	fs       vfs.FS
	dir      string
	pageRows string
	// versionMemory is by default so little that a few rows spill.
	versionMemory string
	sessions      []*testSession
}

func startServer(t testing.TB, fs vfs.FS) *testServer {
	s := &testServer{t: t, fs: fs, dir: "/var/data", pageRows: "4", versionMemory: "1kB"}
	s.start()
	t.Cleanup(func() {
		if !t.Failed() { // a failure may leave sessions at work
			s.stop()
		}
	})
	return s
}

func (s *testServer) start() {
	values, err := settings.Defaults(), error(nil)
	for name, value := range map[string]string{
		"data_directory": s.dir, "page_rows": s.pageRows, "shared_buffers": "64kB", "max_transaction_memory": s.versionMemory, "deadlock_timeout": "10ms",
	} {
		if values, err = values.Set(name, value, settings.AtStart); err != nil {
			s.t.Fatal(err)
		}
	}
	if s.Engine, err = Open(Config{Settings: values, FS: s.fs}); err != nil {
		s.t.Fatal(err)
	}
}

func (s *testServer) stop() {
	for _, c := range s.sessions {
		c.session.Close()
	}
	s.sessions = nil
	if err := s.Close(); err != nil {
		s.t.Fatal(err)
	}
}

func (s *testServer) connect() *testSession {
	c := &testSession{t: s.t}
	var err error
	if c.session, err = s.Connect(map[string]string{"user": Superuser}, c); err != nil {
		s.t.Fatal(err)
	}
	s.sessions = append(s.sessions, c)
	return c
}

// testSession is a Client that keeps the last result as lines, with | between columns.
type testSession struct {
	Client   // nil: the tests need no other method
	t        testing.TB
	session  *Session
	lines    []string
	copyData string
}

func (c *testSession) FlushRows()               {}
func (c *testSession) Notice(*pgerr.Error)      {}
func (c *testSession) Parameter(string, string) {}
func (c *testSession) Complete(string)          {}
func (c *testSession) Describe(*Result)         { c.lines = nil }

func (c *testSession) CopyIn(bool, int) (io.Reader, error) { return strings.NewReader(c.copyData), nil }

func (c *testSession) Rows(result *Result, b *vector.Batch) error {
	for _, i := range b.Rows {
		cells := make([]string, len(b.Cols))
		for k, column := range b.Cols {
			cells[k] = "NULL"
			if !column.IsNull(i) {
				cells[k] = string(result.Columns[k].Type.AppendText(nil, column.Value(i), result.Format))
			}
		}
		c.lines = append(c.lines, strings.Join(cells, "|"))
	}
	return nil
}

func (c *testSession) query(sql string) ([]string, error) {
	c.lines = nil
	err := c.session.Query(sql)
	return c.lines, err
}

func (c *testSession) run(format string, args ...any) []string {
	c.t.Helper()
	sql := fmt.Sprintf(format, args...)
	lines, err := c.query(sql)
	if err != nil {
		c.t.Fatalf("%s: %v", sql, err)
	}
	return lines
}

func (c *testSession) expect(sql string, want ...string) {
	c.t.Helper()
	if got := c.run("%s", sql); !slices.Equal(got, want) {
		same := 0
		for same < min(len(got), len(want)) && got[same] == want[same] {
			same++
		}
		c.t.Fatalf("%s: after %d good rows\n got %.40q\nwant %.40q", sql, same, got[same:], want[same:])
	}
}

func (c *testSession) expectError(sql string, code pgerr.Code) {
	c.t.Helper()
	if _, err := c.query(sql); !pgerr.Is(err, code) {
		c.t.Fatalf("%s: got %v, want %s", sql, err, code)
	}
}

// block starts a statement, and returns once it waits for a lock. finish waits for its end.
func (c *testSession) block(sql string) (finish func() error) {
	c.t.Helper()
	done := make(chan error, 1)
	go func() {
		_, err := c.query(sql)
		done <- err
	}()
	for len(c.session.engine.txns.Blockers(c.session.owner)) == 0 {
		runtime.Gosched()
		if len(done) > 0 {
			c.t.Fatalf("%s: ended with %v, and did not wait", sql, <-done)
		}
	}
	return func() error { return <-done }
}
