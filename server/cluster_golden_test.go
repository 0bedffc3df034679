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

// unlikeWhenDistributed has the golden files that distributed tables answer in another way, by the reason.
var unlikeWhenDistributed = map[string][]string{
	"the distribution column cannot be dropped": {
		"catalog/printed_views", "ddl/alter_table", "ddl/partition", "ddl/sequence", "types/composite", "types/domain", "types/enum",
		"types/unicode", "write/row_movement",
	},
	"40001 is worded otherwise":  {"index/reindex"},
	"rows come in another order": {"routine/sql", "select/distinct_grouping"},
	"it uses what fails with 0A000": {
		"constraint/exclusion", "ddl/foreign", "routine/own_writes", "routine/plpgsql", "select/system_columns", "transaction/prepared",
		"transaction/xmin", "types/row_names",
	},
	"an index of a user's function is not built on the shards": {"index/functions"},
}

func TestGoldenDistributed(t *testing.T) {
	t.Parallel()
	servers := newShardServers(t, 16, pgtest.Newest())
	db := openServer(t, map[string]string{"distribute_new_tables": "on", "default_shard_count": "3"})
	runner := golden.Runner{URL: db.URL(golden.Database), Distributed: true}
	forEachGoldenFile(t, func(t *testing.T, f *golden.File) {
		for _, names := range unlikeWhenDistributed {
			if slices.ContainsFunc(names, func(name string) bool { return strings.HasSuffix(f.Path, name+".sql") }) {
				return
			}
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
