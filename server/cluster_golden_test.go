package server_test

import (
	"context"
	"errors"
	"flag"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tributarydb/tributary/fdw/pgtest"
	"github.com/tributarydb/tributary/server/internal/golden"
)

// onlyLocal has the golden files that are all about what distributed tables refuse. In others, single cases are marked "-- local".
var onlyLocal = []string{"transaction/prepared", "transaction/xmin"}

// notOnAHome adds those that need rows in local pages.
var notOnAHome = slices.Concat(onlyLocal, []string{"extension/tsm_system_rows", "types/large_object", "write/current_row"})

func TestGoldenDistributed(t *testing.T) {
	t.Parallel()
	servers := newShardServers(t, 16, pgtest.Newest())
	db := openServer(t, map[string]string{"distribute_new_tables": "on", "default_shard_count": "3"})
	runner := golden.Runner{URL: db.URL(golden.Database), Distributed: true}
	forEachGoldenFile(t, func(t *testing.T, f *golden.File) {
		if slices.ContainsFunc(onlyLocal, func(name string) bool { return strings.HasSuffix(f.Path, name+".sql") }) {
			return
		}
		if err := golden.InFreshDatabase(t.Context(), db.URL("postgres"), func() error {
			if err := runOnce(t.Context(), runner.URL, addShardServers(servers)); err != nil {
				return err
			}
			return runner.Run(t.Context(), f)
		}); err != nil {
			t.Error(err)
		}
	})
}

var homeShare = flag.Int("home.share", 8, "run one in so many golden files on a home")

func TestGoldenOnAHome(t *testing.T) {
	t.Parallel()
	c := &shardCluster{dir: t.TempDir(), home: newShardServers(t, 16)[0].url}
	c.open(t)
	runner, n := golden.Runner{URL: c.coordinator.URL(golden.Database), Distributed: true}, 0
	forEachGoldenFile(t, func(t *testing.T, f *golden.File) {
		if n++; n%*homeShare != 0 || slices.ContainsFunc(notOnAHome, func(name string) bool { return strings.HasSuffix(f.Path, name+".sql") }) {
			return
		} else if err := golden.InFreshDatabase(t.Context(), c.coordinator.URL("postgres"), func() error { return runner.Run(t.Context(), f) }); err != nil {
			t.Error(err)
		}
	})
}

func runOnce(ctx context.Context, url, sql string) error {
	conn, err := pgconn.Connect(ctx, url)
	if err != nil {
		return err
	}
	return errors.Join(conn.Exec(ctx, sql).Close(), conn.Close(ctx))
}
