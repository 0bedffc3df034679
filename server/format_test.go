package server_test

import (
	"archive/zip"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/tributarydb/tributary/exec/engine"
	"github.com/tributarydb/tributary/fdw/pgtest"
	"github.com/tributarydb/tributary/server"
	"github.com/tributarydb/tributary/server/internal/golden"
	"github.com/tributarydb/tributary/storage"
)

// formatFixture is a folder with a data directory as some build wrote it, the SQL that made it, and the SQL that checks it.
type formatFixture string

func fixtureOf(format int) formatFixture {
	return formatFixture(filepath.Join("../testdata/format", strconv.Itoa(format)))
}

func (f formatFixture) archive() string { return filepath.Join(string(f), "data.zip") }

// unpack returns a copy of the data directory.
func (f formatFixture) unpack(t *testing.T) string { return unpack(t, f.archive()) }

func unpack(t *testing.T, path string) string {
	archive, err := zip.OpenReader(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = archive.Close() }()
	dir := t.TempDir()
	if err := os.CopyFS(dir, archive); err != nil {
		t.Fatal(err)
	}
	return dir
}

func (f formatFixture) run(t *testing.T, runner golden.Runner, script string) {
	t.Helper()
	file, err := golden.Load(filepath.Join(string(f), script+".pgsql"))
	if err == nil {
		err = runner.Run(t.Context(), file)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestEveryStoredFormatOpens(t *testing.T) {
	if *writeFormat {
		fixtureOf(storage.Format).write(t)
	}
	for format := 1; format <= storage.Format; format++ {
		f := fixtureOf(format)
		dir := f.unpack(t)
		if err := engine.Check(t.Context(), dir, func(damage error) { t.Error(damage) }); err != nil {
			t.Fatal(err)
		}
		db, err := server.Open(server.Config{Dir: dir})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = db.Close() })
		f.run(t, golden.Runner{URL: db.URL("postgres"), Record: *record}, "check")
	}
}

// The server that wrote it was killed after 500 commits of a row each, all of which are only in its log.
func TestFormat1OpensAfterACrash(t *testing.T) {
	dir := unpack(t, filepath.Join(string(fixtureOf(1)), "crashed.zip"))
	for range 2 {
		db, err := server.Open(server.Config{Dir: dir})
		if err != nil {
			t.Fatal(err)
		}
		c := newSQLClient(t, db.URL("postgres"))
		c.expect("SELECT count(*), sum(id) FROM t WHERE s = 'row ' || id", "500,125250")
		c.fails("INSERT INTO t VALUES (500)", "23505", "t_pkey")
		if err := db.Close(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestStoredFormatAnswersMatchPostgres(t *testing.T) {
	postgres := pgtest.New(t, pgtest.Config{Major: 16})
	for _, script := range []string{"create", "change", "check"} {
		fixtureOf(storage.Format).run(t, golden.Runner{URL: postgres.URL("postgres"), Postgres: true, Record: *record}, script)
	}
}

func TestAnUnknownFormatIsRefusedAndLeftAlone(t *testing.T) {
	for content, complaint := range map[string]string{
		fmt.Sprintln(storage.Format + 1): fmt.Sprintf("has format %d in its file FORMAT, and this build reads formats 1 to %d", storage.Format+1, storage.Format),
		"":                               "has no format number in its file FORMAT",
	} {
		dir := fixtureOf(storage.Format).unpack(t)
		if err := os.WriteFile(filepath.Join(dir, "FORMAT"), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		before := readFiles(t, dir)
		if _, err := server.Open(server.Config{Dir: dir}); fmt.Sprint(err) != fmt.Sprintf("data directory %s %s", dir, complaint) {
			t.Errorf("got %v, want it to say that it %s", err, complaint)
		}
		if !maps.Equal(before, readFiles(t, dir)) {
			t.Errorf("a directory that %s was changed", complaint)
		}
	}
}

func TestADirectoryOfOtherFilesIsRefusedAndLeftAlone(t *testing.T) {
	for name, refused := range map[string]bool{"2024.log": true, "PG_VERSION": true, "tributary.conf": false, ".keep": false} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
		db, err := server.Open(server.Config{Dir: dir})
		if err == nil {
			err = db.Close()
		}
		if refused && (!strings.Contains(fmt.Sprint(err), name) || len(readFiles(t, dir)) != 1) || !refused && err != nil {
			t.Errorf("with %s: %v", name, err)
		}
	}
}

func readFiles(t *testing.T, dir string) map[string]string {
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			t.Fatal(err)
		}
		files[entry.Name()] = string(content)
	}
	return files
}
