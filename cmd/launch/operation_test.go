package launch

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

func another(t *testing.T, conn *pgconn.PgConn) *pgconn.PgConn {
	return connect(t, "postgres://postgres@"+conn.Conn().RemoteAddr().String()+"/postgres")
}

func TestABackupUnderLoadIsConsistent(t *testing.T) {
	_, conn := startServer(t, "-D", t.TempDir(), "-c", "shared_buffers=1MB")
	expectRow(t, conn, "CREATE TABLE t (id int PRIMARY KEY, s text); CREATE TABLE total AS SELECT 0 AS n; SELECT n FROM total", "0")
	writer, loaded, stop := another(t, conn), make(chan struct{}, 1000), make(chan struct{})
	var writing sync.WaitGroup
	writing.Go(func() {
		for len(loaded) < cap(loaded) {
			select {
			case <-stop:
				return
			default:
			}
			if _, err := query(t.Context(), writer, "INSERT INTO t SELECT n + g, md5((n + g)::text) FROM total, generate_series(1, 5000) g; UPDATE total SET n = n + 5000"); err != nil {
				t.Error(err)
			}
			loaded <- struct{}{}
		}
	})
	<-loaded
	dir := filepath.Join(t.TempDir(), "copy")
	port := conn.Conn().RemoteAddr().String()[len("127.0.0.1:"):]
	output, err := tributary(t, "backup", "-p", port, dir).CombinedOutput()
	close(stop)
	writing.Wait()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	if output, err := tributary(t, "backup", "-p", port, dir).CombinedOutput(); err == nil || !strings.Contains(string(output), "already exists") {
		t.Errorf("a second backup to the same place: %v: %s", err, output)
	}
	_, restored := startServer(t, "-D", dir)
	expectRow(t, restored, "SELECT n > 0, n = (SELECT count(*) FROM t WHERE s = md5(id::text)), (SELECT s = md5(n::text) FROM t WHERE id = n) FROM total", "t\tt\tt")
}

func TestSettingsFiles(t *testing.T) {
	dir := t.TempDir()
	write := func(text string) {
		if err := os.WriteFile(filepath.Join(dir, "tributary.conf"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write("\uFEFF# mine\r\nwork_mem = 5MB # small\r\nApplication_Name 'a ''b'\r\nbatch_size=9\r\n\r\nlock_timeout = '1s'")
	cmd, conn := startServer(t, "-D", dir, "-c", "batch_size=7")
	show := func(names ...string) string {
		return "SELECT current_setting('" + strings.Join(names, "'), current_setting('") + "')"
	}
	expectRow(t, conn, show("work_mem", "application_name", "batch_size"), "5MB\ta 'b\t7")

	own := another(t, conn)
	expectRow(t, own, "SET work_mem = '9MB'; SHOW work_mem", "9MB")
	for _, c := range [][2]string{
		{"SET work_mem = '6MB'", ""}, {"SET max_connections = 50", ""}, {"SET lock_timeout = 5", ""},
		{"RESET lock_timeout", ""}, {"SET work_mem = 'lots'", "22023"}, {"SET page_allocator = none_such", "22023"},
		{"SET port = 1", "55P02"}, {"RESET nothing_of_the_kind", "42704"},
	} {
		if _, err := query(t.Context(), conn, "ALTER SYSTEM "+c[0]); (err == nil) != (c[1] == "") || !strings.Contains(fmt.Sprint(err), c[1]) {
			t.Errorf("%s: got %v, want %q", c[0], err, c[1])
		}
	}
	expectRow(t, conn, "SELECT pg_reload_conf()", "t")
	expectRow(t, conn, show("work_mem", "max_connections", "lock_timeout"), "6MB\t500\t1s")
	expectRow(t, own, "SHOW work_mem", "9MB")
	if err := cmd.Process.Kill(); err != nil || cmd.Wait() == nil {
		t.Fatal("the server was not killed: ", err)
	}

	write("work_mem = 5MB\nwork_mem = five MB\n")
	if output, err := tributary(t, "serve", "-p", "0", "-D", dir).CombinedOutput(); err == nil || !strings.Contains(string(output), "tributary.conf\" line 2") {
		t.Errorf("a faulty file: %v: %s", err, output)
	}
	write("")
	_, conn = startServer(t, "-D", dir)
	expectRow(t, conn, show("work_mem", "max_connections"), "6MB\t50")
}

// The collector's ballast is larger than this limit, which is the default in a container of 256 MB.
func TestSmallMemoryLimitLeavesRoomForStatements(t *testing.T) {
	_, conn := startServer(t, "-D", t.TempDir(), "-c", "max_server_memory=100MB")
	if _, err := lastValue(t, conn, "SELECT pg_sleep(0.5)"); err != nil {
		t.Error(err)
	}
}
