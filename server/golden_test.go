package server_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/tributarydb/tributary/server/internal/golden"
	"github.com/tributarydb/tributary/sql/threshold"
)

// goldenConfigurations must all give the same answers. Files that show plans or
// settings therefore SET whatever they depend on.
var goldenConfigurations = []struct {
	name     string
	settings map[string]string
	extended bool
}{
	{name: "default"},
	{name: "serial", settings: map[string]string{"max_parallel_workers_per_gather": "0"}},
	{name: "parallel", settings: map[string]string{"page_rows": "4", "min_parallel_table_scan_size": "0", "max_parallel_workers_per_gather": "3"}},
	{name: "cramped", settings: map[string]string{"shared_buffers": "64kB", "max_transaction_memory": "16kB", "batch_size": "3"}},
	{name: "extended", extended: true},
}

func TestGolden(t *testing.T) {
	if !*record { // other tests read the files that it would write
		t.Parallel()
	}
	for i, c := range goldenConfigurations {
		t.Run(c.name, func(t *testing.T) {
			db := openServer(t, c.settings)
			runner := golden.Runner{URL: db.URL(golden.Database), Extended: c.extended, Record: *record && i == 0}
			forEachGoldenFile(t, func(t *testing.T, f *golden.File) {
				err := golden.InFreshDatabase(t.Context(), db.URL("postgres"), func() error { return runner.Run(t.Context(), f) })
				if err != nil {
					t.Error(err)
				}
			})
		})
	}
}

// planTopic has the plan after each rule. That depends on the settings and the thresholds, and so is held under one set of them.
const planTopic = "plans"

func TestPlans(t *testing.T) {
	db := openServer(t, map[string]string{"max_parallel_workers_per_gather": "0"})
	runner := golden.Runner{URL: db.URL(golden.Database), Record: *record}
	eachGoldenFile(t, []string{planTopic}, func(t *testing.T, f *golden.File) {
		if err := golden.InFreshDatabase(t.Context(), db.URL("postgres"), func() error { return runner.Run(t.Context(), f) }); err != nil {
			t.Error(err)
		}
	})
}

// shardedFiles are the files whose tables can be on shards. The others change tables in ways
// that a foreign table cannot follow, or have answers that depend on the order in which rows are stored.
var shardedFiles = strings.Fields(`
	aggregate/basic aggregate/group_by aggregate/hypothetical aggregate/reports coercion/assignment index/lookups index/order partition/list_hash
	routine/beside_workers select/arrays select/ctes select/distinct_grouping select/first_rows select/joins select/names select/order_limit
	select/repeated select/set_operations select/spill select/subqueries select/unnesting select/traversal select/where select/window select/long_lists shard/arguments shard/reads shard/writes
	transaction/blocks transaction/cursors transaction/isolation transaction/locks transaction/visibility types/array_functions
	types/intervals types/json types/rows write/ctes write/generated write/merge write/on_conflict write/row_movement
	write/update_delete write/views`)

func TestGoldenOnShards(t *testing.T) {
	t.Parallel()
	db, shards := openServer(t, nil), unlikeShards(t)
	eachGoldenFile(t, shardedFiles, func(t *testing.T, f *golden.File) {
		runner := golden.Runner{URL: db.URL(golden.Database), Layout: newShardedLayout(t, shards)}
		if err := golden.InFreshDatabase(t.Context(), db.URL("postgres"), func() error { return runner.Run(t.Context(), f) }); err != nil {
			t.Error(err)
		}
	})
}

// Thresholds are fixed when a process starts, so this runs the golden files in another.
func TestGoldenWithTinyThresholds(t *testing.T) {
	t.Parallel()
	for _, tests := range [][]string{
		{"-test.run", "^TestGolden$/^parallel$"},
		{"-test.run", "^TestGolden$/^default$", "-test.short"},
		{"-test.run", "^(TestGoldenOnShards|TestRandomQueries|TestRandomPlans|TestRandomWorkOnDistributedTables|TestMoves)$", "-random.seeds=1"},
	} {
		run := exec.CommandContext(t.Context(), os.Args[0], append(tests, "-golden.dir", *goldenDir)...)
		run.Env = append(os.Environ(), threshold.Variable+"=1")
		if output, err := run.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", tests, err, output)
		}
	}
}
