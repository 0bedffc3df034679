package main

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/BurntSushi/toml"

	"github.com/tributarydb/tributary/cmd/tributary-bench/network"
	"github.com/tributarydb/tributary/cmd/tributary-bench/report"
)

//go:embed experiments/*.toml
var sweepFiles embed.FS

// sweepFile is an experiment that is described rather than programmed. docs/experiments.md has the format.
type sweepFile struct {
	Title string
	// Program is the folder of the server to build, and Dir that of a workload's data. Both are relative to the file.
	Program, Dir       string
	Rows, Shards, Runs int
	Seed               *uint64
	// Workload names a standard one, of which Only may choose some queries.
	Workload string
	Scale    float64
	Only     []string
	// Servers has the URLs of existing ones, to use as shards.
	Servers []string
	// link is that of the shards which none of Links names.
	network.Link
	Links        []shardLink        `toml:"link"`
	TributarySet map[string]setting `toml:"tributary_set"`
	Setup        string
	ShardSetup   string         `toml:"shard_setup"`
	Queries      []sweepQuery   `toml:"query"`
	Variants     []sweepVariant `toml:"variant"`
	// Sweep adds a variant of Tributary for each combination of some settings. Across repeats each query for each of others.
	Sweep, Across map[string][]setting
}

type shardLink struct {
	Shards []int
	network.Link
}

// sweepQuery is timed once for each run, or else is a pgbench script, whose rate is measured.
type sweepQuery struct {
	Name, SQL string
	// Before runs first on each coordinator. TributarySet holds settings that PostgreSQL lacks.
	Before       string
	TributarySet map[string]setting `toml:"tributary_set"`
	// With a Script, SQL only checks the answers.
	Script  string
	Clients int

	set map[string]setting
	// verbatim is set for a workload's, which is no template.
	verbatim bool
}

type sweepVariant struct {
	Name     string
	Postgres bool
	Set      map[string]setting
	// Before runs on its connection before each query is timed. .SQL is that query.
	Before string
}

// setting is a value, however the file spells it.
type setting string

// UnmarshalTOML implements toml.Unmarshaler.
func (s *setting) UnmarshalTOML(value any) error {
	*s = setting(fmt.Sprint(value))
	return nil
}

// builtInSweeps lists the names of the files that are embedded.
func builtInSweeps() (names []string) {
	paths, _ := fs.Glob(sweepFiles, "experiments/*.toml") // the pattern is well formed
	for _, path := range paths {
		names = append(names, strings.TrimSuffix(strings.TrimPrefix(path, "experiments/"), ".toml"))
	}
	return names
}

// readSweep takes the name of a built-in experiment, or a path.
func readSweep(name string) (*sweepFile, error) {
	text, err := os.ReadFile(name)
	if slices.Contains(builtInSweeps(), name) {
		text, err = sweepFiles.ReadFile("experiments/" + name + ".toml")
	}
	if err != nil {
		return nil, err
	}
	f := &sweepFile{Runs: 9, Scale: 1}
	meta, err := toml.Decode(string(text), f)
	if err == nil && len(meta.Undecoded()) > 0 {
		err = fmt.Errorf("unknown key %s", meta.Undecoded()[0])
	} else if err == nil {
		err = f.check()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	for _, path := range []*string{&f.Program, &f.Dir} {
		if *path != "" && !filepath.IsAbs(*path) {
			*path = filepath.Join(filepath.Dir(name), *path)
		}
	}
	return f, nil
}

func (f *sweepFile) check() error {
	for _, own := range f.Links {
		if len(own.Shards) == 0 || slices.Min(own.Shards) < 1 || slices.Max(own.Shards) > f.Shards {
			return fmt.Errorf("a [[link]] needs a list of shards, from 1 to %d", f.Shards)
		} else if err := own.Check(); err != nil {
			return err
		}
	}
	switch {
	case len(f.Queries) == 0 && f.Workload == "" || slices.ContainsFunc(f.Queries, func(q sweepQuery) bool { return q.Name == "" || q.SQL == "" }):
		return errors.New("it needs a [[query]] or a workload, and each query needs a name and sql")
	case f.Workload != "" && standardKeys[f.Workload] == nil:
		return errors.New(`the workload must be "tpch" or "tpcds"`)
	case f.Shards < 0 || f.Shards > maxShards:
		return fmt.Errorf("shards must be from 0 to %d", maxShards)
	case f.Runs < 1:
		return errors.New("runs must be positive")
	}
	return f.Check()
}

const maxShards = 64

// combinations calls visit with each way to give the settings their values, and a name for it.
func combinations(choices map[string][]setting, visit func(name string, set map[string]setting)) {
	var choose func(names, labels []string, set map[string]setting)
	choose = func(names, labels []string, set map[string]setting) {
		if len(names) == 0 {
			visit(strings.Join(labels, ", "), maps.Clone(set))
			return
		}
		for _, value := range withCores(choices[names[0]], runtime.NumCPU()) {
			set[names[0]] = value
			choose(names[1:], append(slices.Clip(labels), names[0]+" = "+string(value)), set)
		}
	}
	choose(slices.Sorted(maps.Keys(choices)), nil, map[string]setting{})
}

// withCores replaces the value "cores" by the numbers of workers that, with a leader, use 1, 2, 4 and so on up to all the cores.
func withCores(values []setting, cores int) (all []setting) {
	add := func(value setting) {
		if !slices.Contains(all, value) {
			all = append(all, value)
		}
	}
	for _, value := range values {
		for used := 1; value == "cores" && used < 2*cores; used *= 2 {
			add(setting(strconv.Itoa(min(used, cores) - 1)))
		}
		if value != "cores" {
			add(value)
		}
	}
	return all
}

func (f *sweepFile) expand() {
	var swept []sweepVariant
	if len(f.Sweep) > 0 || len(f.Variants) == 0 {
		combinations(f.Sweep, func(name string, set map[string]setting) { swept = append(swept, sweepVariant{Name: name, Set: set}) })
	}
	f.Variants = append(swept, f.Variants...)
	var queries []sweepQuery
	for _, q := range f.Queries {
		combinations(f.Across, func(name string, set map[string]setting) {
			each := q
			each.Name, each.set = strings.TrimSuffix(q.Name+", "+name, ", "), set
			queries = append(queries, each)
		})
	}
	f.Queries = queries
}

func (v sweepVariant) system() report.System {
	base := report.Tributary
	if v.Postgres {
		base = report.Postgres
	}
	return report.System(strings.TrimSuffix(string(base)+", "+v.Name, ", "))
}

// fill expands a script, which is a Go template. shard is 0 for a coordinator.
func (f *sweepFile) fill(script string, shard int, sql string) (string, error) {
	t, err := template.New("").Funcs(template.FuncMap{"upto": upto}).Parse(script)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = t.Execute(&text, struct {
		Rows, Shards, Shard int
		SQL                 string
	}{f.Rows, f.Shards, shard, sql})
	return text.String(), err
}

// upto lists the numbers from 1 to n.
func upto(n int) (numbers []int) {
	for i := range n {
		numbers = append(numbers, i+1)
	}
	return numbers
}
