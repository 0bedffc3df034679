package launch

import (
	"bufio"
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tributarydb/tributary/fdw/pgtest"
	"github.com/tributarydb/tributary/server/testbed"
)

// asCommand makes the test binary run Main, so that the tests need not build another.
const asCommand = "TRIBUTARY_TEST_RUN_MAIN"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) == "" {
		os.Exit(m.Run())
	}
	if dir := os.Getenv(pauseDir); dir != "" {
		slog.SetDefault(slog.New(phasePauser{slog.NewTextHandler(os.Stderr, nil), dir}))
	}
	Main(testbed.Extensions{})
}

func tributary(t *testing.T, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, os.Args[0], args...)
	cmd.Env = append(os.Environ(), asCommand+"=1")
	return cmd
}

// startServer connects to the port in the psql command that the server prints.
func startServer(t *testing.T, args ...string) (*exec.Cmd, *pgconn.PgConn) {
	t.Helper()
	cmd := tributary(t, append([]string{"serve", "-p", "0"}, args...)...)
	cmd.Stderr = os.Stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has killed it by now
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		var port int
		if _, err := fmt.Sscanf(lines.Text(), " psql -h 127.0.0.1 -p %d -U postgres", &port); err == nil {
			return cmd, connect(t, fmt.Sprintf("postgres://postgres@127.0.0.1:%d/postgres", port))
		}
	}
	t.Fatal("the server printed no psql command")
	return nil, nil
}

func connect(t *testing.T, url string) *pgconn.PgConn {
	t.Helper()
	conn, err := pgconn.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func expectRow(t *testing.T, conn *pgconn.PgConn, sql, want string) {
	t.Helper()
	if lines, err := query(t.Context(), conn, sql); err != nil || len(lines) != 2 || lines[1] != want {
		t.Fatalf("%s: got %q, %v; want %q", sql, lines, err, want)
	}
}

func TestCommittedRowsSurviveKill(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "data")
	cmd, conn := startServer(t, "-D", dir)
	const totals = "SELECT count(*), sum(a) FROM t"
	expectRow(t, conn, "CREATE TABLE t (a int); INSERT INTO t SELECT generate_series FROM generate_series(1, 10000); "+totals, "10000\t50005000")
	expectRow(t, conn, "INSERT INTO t VALUES (1); "+totals, "10001\t50005001")
	expectRow(t, conn, "BEGIN; INSERT INTO t SELECT 0 FROM generate_series(1, 10000); "+totals, "20001\t50005001")
	if err := cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Wait(); err == nil {
		t.Fatal("the server was not killed")
	}
	_, conn = startServer(t, "-D", dir)
	expectRow(t, conn, totals, "10001\t50005001")
}

func TestSignalsShutDownCleanly(t *testing.T) {
	for _, signal := range []os.Signal{syscall.SIGTERM, os.Interrupt} {
		profile := filepath.Join(t.TempDir(), "cpu.prof")
		cmd, conn := startServer(t, "-D", t.TempDir(), "-c", "work_mem=7MB", "--cpuprofile", profile)
		expectRow(t, conn, "BEGIN; SHOW work_mem", "7MB")
		if err := cmd.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
		if _, err := conn.ReceiveMessage(t.Context()); err == nil || !strings.Contains(err.Error(), "57P01") {
			t.Errorf("%v: the client got %v", signal, err)
		}
		if err := cmd.Wait(); err != nil {
			t.Errorf("%v: %v", signal, err)
		}
		if info, err := os.Stat(profile); err != nil || info.Size() == 0 {
			t.Errorf("%v: no profile (%v)", signal, err)
		}
	}
}

func TestMistakesGetOneLine(t *testing.T) {
	locked := t.TempDir()
	_, conn := startServer(t, "-D", locked)
	taken := conn.Conn().RemoteAddr().String()[len("127.0.0.1:"):]
	for _, c := range []struct {
		args   []string
		status int
		reason string
	}{
		{[]string{"serve", "-p", "0", "-D", locked}, 1, "locked by another server"},
		{[]string{"serve", "-c", "port=" + taken, "-D", t.TempDir()}, 1, "port " + taken},
		{[]string{"serve", "-c", "listen_addresses=*", "-p", "-1", "-D", t.TempDir()}, 1, "no password"},
		{[]string{"serve", "-c", "work_mem"}, 2, "name=value"},
		{[]string{"serve", "data"}, 2, "unexpected argument"},
		{[]string{"start"}, 2, "unknown command"},
		{[]string{"help", "start"}, 2, "unknown command"},
		{[]string{"backup"}, 2, "DIR is missing"},
		{[]string{"backup", "copy", "-p", "x"}, 2, "for flag -p"},
		{[]string{"version", "x"}, 2, "unexpected argument"},
	} {
		cmd := tributary(t, c.args...)
		output, _ := cmd.CombinedOutput()
		if status := cmd.ProcessState.ExitCode(); status != c.status || strings.Count(string(output), "\n") != 1 || !strings.Contains(string(output), c.reason) {
			t.Errorf("%v: status %d, output %q", c.args, status, output)
		}
	}
}

func TestEveryCommandHasHelp(t *testing.T) {
	for _, command := range []string{"serve", "demo", "backup", "version"} {
		for _, args := range [][]string{{command, "--help"}, {"help", command}} {
			output, err := tributary(t, args...).Output()
			if err != nil || !strings.HasPrefix(string(output), "Usage: tributary "+command) {
				t.Errorf("%v: %v, output %q", args, err, output)
			}
		}
	}
}

func TestPostgresEnvironmentIsForgotten(t *testing.T) {
	t.Setenv("PGPASSWORD", "secret")
	forgetPostgresEnvironment()
	if _, ok := os.LookupEnv("PGPASSWORD"); ok {
		t.Error("PGPASSWORD is still set")
	}
}

func runDemo(t *testing.T, servers int, args ...string) {
	temp := t.TempDir()
	cmd := tributary(t, append([]string{"demo", "--exit"}, args...)...)
	cmd.Env = append(cmd.Env, "TMPDIR="+temp)
	output, err := cmd.CombinedOutput()
	off, on, _ := strings.Cut(string(output), "enable_async_append = on")
	if err != nil || strings.Contains(off, "Async Foreign Scan") || !strings.Contains(on, "Async Foreign Scan") ||
		strings.Count(on, "Server: shard") != servers || strings.Count(on, " 25000 ") != 4 {
		t.Errorf("%v:\n%s", err, output)
	}
	if left, err := os.ReadDir(temp); err != nil || len(left) > 0 {
		t.Errorf("the demo left %v (%v)", left, err)
	}
}

func TestDemo(t *testing.T) { runDemo(t, embeddedShards) }

func TestDemoOnRealServers(t *testing.T) {
	pg := pgtest.New(t, pgtest.Config{})
	conn := connect(t, pg.URL("postgres"))
	if _, err := query(t.Context(), conn, "CREATE DATABASE other"); err != nil {
		t.Fatal(err)
	}
	runDemo(t, 2, "--shard", pg.URL("postgres"), "--shard", pg.URL("other"))
	expectRow(t, conn, "SELECT count(*) FROM pg_namespace WHERE nspname LIKE 'tributary%'", "0")
}
