package main

import (
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tributarydb/tributary/cmd/tributary-bench/lab"
	"github.com/tributarydb/tributary/fdw/pgtest"
)

func build(t *testing.T, dir string) string {
	program := filepath.Join(t.TempDir(), "program")
	if output, err := exec.CommandContext(t.Context(), "go", "-C", dir, "build", "-o", program, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return program
}

// runSmall runs an experiment, and returns its samples.
func runSmall(t *testing.T, program string, args ...string) [][]string {
	samples, picture := filepath.Join(t.TempDir(), "samples.csv"), filepath.Join(t.TempDir(), "plot.svg")
	if err := run(append(args, "--tributary", program, "--scale", "0.002", "--runs", "1", "--seconds", "1", "--csv", samples, "--plot", picture)); err != nil {
		t.Fatal(err)
	}
	text, _ := os.ReadFile(samples)
	records, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	if svg, _ := os.ReadFile(picture); err != nil || len(records) < 2 || !strings.Contains(string(svg), records[1][2]) {
		t.Fatalf("got the samples %q (error: %v), and a plot of %d bytes", records, err, len(svg))
	}
	return records[1:]
}

// TestTutorial runs the tutorial's shell commands. They name this source tree by its own path, for which its packages are already compiled.
func TestTutorial(t *testing.T) {
	dir := t.TempDir()
	source, pathErr := filepath.Abs("../..")
	text, readErr := os.ReadFile("../../docs/tutorial.md")
	if err := errors.Join(pathErr, readErr); err != nil {
		t.Fatal(err)
	}
	script := "set -e\n"
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllSubmatch(text, -1) {
		script += strings.ReplaceAll(string(block[1]), "../tributary", `"$SOURCE"`)
	}
	shell := exec.CommandContext(t.Context(), "sh", "-c", script)
	shell.Dir, shell.Env = dir, append(os.Environ(), "SOURCE="+source)
	if output, err := shell.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	if svg, err := os.ReadFile(filepath.Join(dir, "myallocator", "striped.svg")); err != nil || !strings.Contains(string(svg), "page_allocator = striped") {
		t.Errorf("the plot lacks the new allocator (error: %v)", err)
	}
}

func TestBuiltInSweepsRun(t *testing.T) {
	pgtest.New(t, pgtest.Config{Major: 18}) // skips the test where there is none
	program := build(t, "../tributary")
	t.Run("a workload on an existing server", func(t *testing.T) {
		t.Parallel()
		existing := pgtest.New(t, pgtest.Config{Major: 18, Settings: map[string]string{"max_prepared_transactions": "10"}})
		path := filepath.Join(t.TempDir(), "mine.toml")
		if err := os.WriteFile(path, []byte(`workload = "tpch"
			only = ["3"]
			scale = 5
			shards = 2
			seed = 7
			link = [{ shards = [2], jitter = "1ms" }]
			sweep = { max_parallel_workers_per_gather = ["cores"] }`), 0o600); err != nil {
			t.Fatal(err)
		}
		sample := runSmall(t, program, path, "--server", existing.URL("postgres"))[0]
		if sample[0] != "Q3" || !strings.Contains(sample[4], "1ms jitter") || sample[6] != "7" {
			t.Errorf("got the sample %q", sample)
		}
		conn, err := pgconn.Connect(t.Context(), existing.URL("postgres"))
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = conn.Close(t.Context()) }()
		if left, _, err := (&lab.Peer{Conn: conn}).Query(t.Context(), "SELECT datname FROM pg_database WHERE datname LIKE 'tributary%'"); left != "" || err != nil {
			t.Errorf("it left the databases %q (error: %v)", left, err)
		}
	})
	for _, name := range builtInSweeps() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if samples := runSmall(t, program, name, "--latency", "1ms"); name != "allocators" && !strings.Contains(samples[0][4], "1ms round trips") {
				t.Errorf("the samples do not say that the network was simulated: %q", samples[0])
			}
		})
	}
}

func TestFaultySweepFilesAreRefused(t *testing.T) {
	for text, reason := range map[string]string{
		"title = 'x'":                               "needs a [[query]]",
		"[[query]]\nname = 'x'\nsequel = 'y'":       "unknown key query.sequel",
		"workload = 'tpcx'":                         "must be",
		"workload = 'tpcds'":                        "needs --dir",
		"workload = 'tpch'\nstall = '1s'":           "go together",
		"workload = 'tpch'\n[[link]]\nshards = [1]": "from 1 to 0",
		"rows = \n":                                 "line 1",
	} {
		path := filepath.Join(t.TempDir(), "mine.toml")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := run([]string{path}); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("%q: got %v, want %q", text, err, reason)
		}
	}
}

func TestWorkersAreSweptToTheCores(t *testing.T) {
	if got := fmt.Sprint(withCores([]setting{"cores", "1", "20"}, 12)); got != "[0 1 3 7 11 20]" {
		t.Errorf("got %s", got)
	}
}
