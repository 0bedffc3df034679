package launch

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tributarydb/tributary/exec/engine"
	"github.com/tributarydb/tributary/server"
)

var damageSeeds = flag.Uint64("damage.seeds", 1, "how many times each file is damaged in each way")

// files is the content of a data directory.
type files map[string][]byte

func readDirectory(t *testing.T, dir string) files {
	entries, err := os.ReadDir(dir)
	all := files{}
	for i := 0; i < len(entries) && err == nil; i++ {
		all[entries[i].Name()], err = os.ReadFile(filepath.Join(dir, entries[i].Name()))
	}
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func (all files) write(t *testing.T) (dir string) {
	dir = t.TempDir()
	for name, content := range all {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func (all files) expectUnchanged(t *testing.T, dir, by string) {
	t.Helper()
	if !maps.EqualFunc(all, readDirectory(t, dir), bytes.Equal) {
		t.Errorf("%s changed the directory", by)
	}
}

const storedRows = 6100

// storeRows runs a server twice, and ends the second run with a signal. Its last rows are commits of their own.
func storeRows(t *testing.T, end os.Signal) files {
	dir := t.TempDir()
	for run, signal := range []os.Signal{syscall.SIGTERM, end} {
		cmd, conn := startServer(t, "-D", dir)
		if run == 0 {
			expectRow(t, conn, `CREATE TABLE t (id int PRIMARY KEY, s text);
				INSERT INTO t SELECT g, md5(g::text) FROM generate_series(1, 6000) g; SELECT 1`, "1")
		}
		for id := 6001; id <= storedRows && run == 1; id++ {
			expectRow(t, conn, fmt.Sprintf("INSERT INTO t VALUES (%d, md5('%[1]d')); SELECT 1", id), "1")
		}
		if err := cmd.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
		_ = cmd.Wait() // fails if it was killed
	}
	return readDirectory(t, dir)
}

// Each damage takes the offset of a byte that matters, and returns the file's new content, or nil to remove it.
var damages = map[string]func(content []byte, at int) []byte{
	"removed":   func([]byte, int) []byte { return nil },
	"emptied":   func(content []byte, _ int) []byte { return content[:0] },
	"truncated": func(content []byte, at int) []byte { return content[:at] },
	"flipped":   func(content []byte, at int) []byte { content[at] ^= 1 << (at % 8); return content },
	"zeroed":    func(content []byte, at int) []byte { clear(content[at:min(at+512, len(content))]); return content },
	"last byte": func(content []byte, _ int) []byte {
		content[len(bytes.TrimRight(content, "\x00"))-1] ^= 1
		return content
	},
}

func TestDamageGivesEveryRowOrAnErrorThatNamesIt(t *testing.T) {
	for _, end := range []os.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		sound := storeRows(t, end)
		t.Run(fmt.Sprint(end, "/sound"), func(t *testing.T) {
			if refused := expectRowsOrError(t, sound, "no file"); refused {
				t.Error("a sound directory was refused")
			}
		})
		for i, name := range slices.Sorted(maps.Keys(sound)) {
			used := len(bytes.TrimRight(sound[name], "\x00")) // a log is padded
			for j, how := range slices.Sorted(maps.Keys(damages)) {
				for seed := uint64(0); seed < *damageSeeds && (used > 0 || how == "removed"); seed++ {
					t.Run(fmt.Sprint(end, "/", name, "/", how, "/", seed), func(t *testing.T) {
						damaged, at := maps.Clone(sound), rand.New(rand.NewPCG(seed, uint64(i*10+j))).IntN(max(used, 1))
						if damaged[name] = damages[how](slices.Clone(sound[name]), at); damaged[name] == nil {
							delete(damaged, name)
						}
						if refused := expectRowsOrError(t, damaged, name); refused && end == syscall.SIGTERM && strings.HasSuffix(name, ".log") {
							t.Error("a log was needed after a clean stop")
						}
					})
				}
			}
		}
	}
}

// expectRowsOrError also requires the check to have found whatever the server does.
func expectRowsOrError(t *testing.T, all files, name string) (refused bool) {
	if parts := strings.Split(name, "."); parts[0] == "marker" {
		name = "marker." + parts[1] // the rest of its name was all that it held
	}
	dir := all.write(t)
	var found error
	err := engine.Check(t.Context(), dir, func(damage error) { found = errors.Join(found, damage) })
	found = errors.Join(found, err)
	all.expectUnchanged(t, dir, "the check")
	expectNamed := func(err error) {
		t.Helper()
		if refused = true; !strings.Contains(err.Error(), name) || !strings.Contains(fmt.Sprint(found), name) {
			t.Errorf("%s is not named by both\nthe server: %v\nthe check: %v", name, err, found)
		}
	}

	db, err := server.Open(server.Config{Dir: dir, Settings: map[string]string{"shared_buffers": "16MB"}})
	if err != nil {
		expectNamed(err)
		all.expectUnchanged(t, dir, "the server that refused it")
		return refused
	}
	conn := connect(t, db.URL("postgres"))
	const count = "SELECT count(*) FROM t WHERE id > 0 AND s = md5(id::text)"
	for sql, want := range map[string]int{
		"SET LOCAL enable_indexscan = off; " + count: storedRows,
		"SET LOCAL enable_seqscan = off; " + count:   storedRows,
		fmt.Sprintf(`WITH added AS (INSERT INTO t SELECT generate_series(1, %d) ON CONFLICT DO NOTHING RETURNING id)
			SELECT count(*) FROM added`, storedRows): 0,
	} {
		lines, err := query(t.Context(), conn, sql)
		if failure, ok := errors.AsType[*pgconn.PgError](err); ok && failure.Code == "XX001" {
			expectNamed(err)
		} else if err != nil || lines[len(lines)-1] != fmt.Sprint(want) {
			t.Errorf("%s: got %q, %v; want %d", sql, lines, err, want)
		}
	}
	if err := db.Close(); err != nil {
		t.Error(err)
	}
	if found != nil && !refused && !strings.HasSuffix(name, ".sst") { // whose blocks may hold only what is obsolete
		t.Errorf("only the check found damage: %v", found)
	}
	return refused
}

func TestCheckNamesADamagedIndexAndReindexMendsIt(t *testing.T) {
	dir := t.TempDir()
	session := func(sql, want string) {
		cmd, conn := startServer(t, "-D", dir)
		expectRow(t, conn, sql, want)
		if output, err := tributary(t, "check", "-D", dir).CombinedOutput(); err == nil || !strings.Contains(string(output), "is locked") {
			t.Errorf("beside a server: %v: %s", err, output)
		}
		if err := errors.Join(cmd.Process.Signal(syscall.SIGTERM), cmd.Wait()); err != nil {
			t.Fatal(err)
		}
	}
	// The index is many times the size of the table, so the middle of the largest file is the index's.
	session(`CREATE TABLE t AS SELECT g AS id FROM generate_series(1, 5000) g;
		CREATE UNIQUE INDEX by_hash ON t (md5(id::text)) WHERE id > 10; SELECT 1`, "1")
	if output, err := tributary(t, "check", "-D", dir).CombinedOutput(); err != nil || !strings.Contains(string(output), "No damage") {
		t.Fatalf("%v: %s", err, output)
	}

	all, largest := readDirectory(t, dir), ""
	for name, content := range all {
		if strings.HasSuffix(name, ".sst") && len(content) > len(all[largest]) {
			largest = name
		}
	}
	all[largest][len(all[largest])/2] ^= 1
	dir = all.write(t)
	cmd := tributary(t, "check", "-D", dir)
	output, _ := cmd.CombinedOutput()
	for _, want := range []string{"file " + largest + " is damaged", `in database "postgres", index "by_hash" of table "public.t" is damaged`} {
		if !strings.Contains(string(output), want) || cmd.ProcessState.ExitCode() != 1 {
			t.Errorf("%v, and %q lacks %q", cmd.ProcessState, output, want)
		}
	}

	session("REINDEX INDEX by_hash; SET enable_seqscan = off; SELECT count(*) FROM t WHERE md5(id::text) > '' AND id > 10", "4990")
	if output, _ := tributary(t, "check", "-D", dir).CombinedOutput(); strings.Contains(string(output), "by_hash") {
		t.Errorf("after REINDEX: %s", output)
	}
}

func TestCheckCreatesNoDirectory(t *testing.T) {
	parent := t.TempDir()
	for _, dir := range []string{parent, filepath.Join(parent, "absent")} {
		if output, err := tributary(t, "check", "-D", dir).CombinedOutput(); err == nil || !strings.Contains(string(output), dir) {
			t.Errorf("%v: %s", err, output)
		}
	}
	files{}.expectUnchanged(t, parent, "the check")
}
