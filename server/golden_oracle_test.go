package server_test

import (
	"flag"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tributarydb/tributary/fdw/pgtest"
	"github.com/tributarydb/tributary/server/internal/golden"
)

var (
	record    = flag.Bool("record", false, "rewrite the answers in the golden files")
	goldenDir = flag.String("golden.dir", "../testdata", "the folder of the golden files")
)

// forEachGoldenFile runs a subtest named topic/name for each file.
func forEachGoldenFile(t *testing.T, test func(*testing.T, *golden.File)) {
	eachGoldenFile(t, nil, test)
}

// shortShare is how many golden files there are for each that -short runs.
const shortShare = 3

// eachGoldenFile is forEachGoldenFile for some files or topics, or if only is nil for all but the plans.
func eachGoldenFile(t *testing.T, only []string, test func(*testing.T, *golden.File)) {
	paths, err := golden.List(*goldenDir)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no golden files in %s: %v", *goldenDir, err)
	}
	for i, path := range paths {
		name := strings.TrimSuffix(strings.TrimPrefix(path, filepath.Clean(*goldenDir)+"/"), ".sql")
		if only != nil && !slices.Contains(only, name) && !slices.Contains(only, filepath.Dir(name)) || only == nil && filepath.Dir(name) == planTopic {
			continue
		} else if testing.Short() && i%shortShare != 0 {
			continue
		}
		t.Run(name, func(t *testing.T) {
			f, err := golden.Load(path)
			if err != nil {
				t.Fatal(err)
			}
			test(t, f)
		})
	}
}

func TestGoldenFilesMatchPostgres(t *testing.T) {
	if !*record { // other tests read the files that it would write
		t.Parallel()
	}
	postgres := pgtest.New(t, pgtest.Config{Major: 16})
	runner := golden.Runner{URL: postgres.URL(golden.Database), Postgres: true, Record: *record}
	forEachGoldenFile(t, func(t *testing.T, f *golden.File) {
		err := golden.InFreshDatabase(t.Context(), postgres.URL("postgres"), func() error { return runner.Run(t.Context(), f) })
		if err != nil {
			t.Error(err)
		}
	})
}
