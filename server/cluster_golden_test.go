package server_test

import (
	"context"
	"errors"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tributarydb/tributary/fdw/pgtest"
	"github.com/tributarydb/tributary/server/internal/golden"
)

func TestGoldenDistributed(t *testing.T) {
	t.Parallel()
	servers := newShardServers(t, 16, pgtest.Newest())
	db := openServer(t, map[string]string{"distribute_new_tables": "on", "default_shard_count": "3"})
	runner := golden.Runner{URL: db.URL(golden.Database), Distributed: true}
	forEachGoldenFile(t, func(t *testing.T, f *golden.File) {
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
