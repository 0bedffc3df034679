package server_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tributarydb/tributary/fdw/pgtest"
	"github.com/tributarydb/tributary/server/internal/golden"
)

// onlyLocal has the golden files that are all about what distributed tables refuse. In others, single cases are marked "-- local".
var onlyLocal = []string{"transaction/prepared", "transaction/xmin"}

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

func runOnce(ctx context.Context, url, sql string) error {
	conn, err := pgconn.Connect(ctx, url)
	if err != nil {
		return err
	}
	return errors.Join(conn.Exec(ctx, sql).Close(), conn.Close(ctx))
}
