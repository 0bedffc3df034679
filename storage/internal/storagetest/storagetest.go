// Package storagetest has what the tests of storage and of its parts share.
package storagetest

import (
	"errors"
	"flag"
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage/internal/row"
)

// Seeds is how many seeds each random test runs.
var Seeds = flag.Uint64("seeds", 1000, "how many seeds each random test runs")

// ForSeeds runs a test for each seed, until it fails.
func ForSeeds(t *testing.T, run func(r *rand.Rand)) {
	for seed := uint64(0); seed < *Seeds && !t.Failed(); seed++ {
		run(rand.New(rand.NewPCG(seed, 0)))
		if t.Failed() {
			t.Logf("seed %d", seed)
		}
	}
}

// RandomBytes returns n of them.
func RandomBytes(r *rand.Rand, n int) []byte {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(r.Uint32())
	}
	return b
}

// RandomColumn varies what the encoding depends on: the range of the words, their stride, repeats and NULLs.
func RandomColumn(r *rand.Rand, id row.ColumnID, rows int) (row.Column, *vector.Vector) {
	kind := vector.Kind(r.IntN(4))
	base := r.Int64()
	drop := r.IntN(65)
	shift := r.IntN(3) * r.IntN(20)
	nullOdds := r.IntN(4)
	value := func() vector.Value {
		word := base + int64(r.Uint64()>>drop<<shift)
		switch {
		case nullOdds > 0 && r.IntN(nullOdds*nullOdds) == 0:
			return vector.Null
		case kind == vector.Bytes:
			return vector.BytesValue(RandomBytes(r, r.IntN(12)))
		case row.HasBytes(kind, word):
			return vector.Value{Word: vector.WideScale, Bytes: RandomBytes(r, 1+r.IntN(30))}
		case drop == 0 && kind != vector.Decimal:
			return vector.IntValue([]int64{math.MinInt64, math.MaxInt64, word}[r.IntN(3)])
		}
		return vector.IntValue(word)
	}
	pool, v := make([]vector.Value, 1+r.IntN(512)), vector.New(kind)
	for i := range pool {
		pool[i] = value()
	}
	for range rows {
		v.Append(pool[r.IntN(len(pool))])
	}
	return row.Column{ID: id, Kind: kind, Missing: value()}, v
}

// Must ends the test if there is an error.
func Must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// ExpectError ends the test unless there is an error with the given words.
func ExpectError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("got %v, want an error with %q", err, words)
	}
}

// Await returns once a condition holds.
func Await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// Refused reports whether there is an error, which must say that data is damaged.
func Refused(t *testing.T, err error) bool {
	if err != nil && !pgerr.Is(err, pgerr.DataCorrupted) {
		t.Fatal(err)
	}
	return err != nil
}

// Files reads a directory that no store has open.
func Files(t *testing.T, fs vfs.FS, dir string) map[string]string {
	names, err := fs.List(dir)
	Must(t, err)
	files := map[string]string{}
	for _, name := range names {
		files[name] = Content(t, fs, fs.PathJoin(dir, name))
	}
	return files
}

// Content reads a file.
func Content(t *testing.T, fs vfs.FS, path string) string {
	file, err := fs.Open(path)
	Must(t, err)
	content, err := io.ReadAll(file)
	Must(t, errors.Join(err, file.Close()))
	return string(content)
}

// WriteFiles makes a directory "data" with the given files, durably.
func WriteFiles(t *testing.T, fs vfs.FS, files map[string]string) vfs.FS {
	Must(t, fs.MkdirAll("data", 0o700))
	for name, content := range files {
		file, err := fs.Create(fs.PathJoin("data", name), vfs.WriteCategoryUnspecified)
		Must(t, err)
		_, err = file.Write([]byte(content))
		Must(t, errors.Join(err, file.Sync(), file.Close()))
	}
	for _, path := range []string{"data", ""} {
		dir, err := fs.OpenDir(path)
		Must(t, err)
		Must(t, errors.Join(dir.Sync(), dir.Close()))
	}
	return fs
}

// Change edits a file in place, as a bad disk would.
func Change(t *testing.T, fs vfs.FS, path string, edit func(content []byte)) {
	content := []byte(Content(t, fs, path))
	edit(content)
	file, err := fs.OpenReadWrite(path, vfs.WriteCategoryUnspecified)
	Must(t, err)
	_, err = file.WriteAt(content, 0)
	Must(t, errors.Join(err, file.Close()))
}

// FlipMiddle is an edit for Change.
func FlipMiddle(content []byte) { content[len(content)/2] ^= 1 }
