package server_test

import (
	"fmt"
	"testing"

	"github.com/tributarydb/tributary/fdw/pgtest"
)

// shardServer is a database of a PostgreSQL, reached as the ordinary role that owns it, as on a managed service.
type shardServer struct {
	*pgtest.Server
	url string
}

// newShardServers starts one for each major version.
func newShardServers(t *testing.T, majors ...int) (servers []shardServer) {
	for _, major := range majors {
		pg := pgtest.New(t, pgtest.Config{Major: major, Settings: map[string]string{"fsync": "off", "jit": "off", "max_locks_per_transaction": "256"}})
		admin := newSQLClient(t, pg.URL("postgres"))
		admin.run("CREATE ROLE app LOGIN PASSWORD 's3cret'")
		admin.run("CREATE DATABASE app OWNER app")
		servers = append(servers, shardServer{pg, fmt.Sprintf("postgres://app:s3cret@127.0.0.1:%d/app", pg.Port)})
	}
	return servers
}

// addShardServers spells the calls that name them s0, s1 and so on.
func addShardServers(servers []shardServer) (sql string) {
	for i, s := range servers {
		sql += fmt.Sprintf("SELECT add_shard_server('s%d', '%s');", i, s.url)
	}
	return sql
}

// newCluster starts a coordinator whose tables get four shards on some servers. Its shards are clients of those.
func newCluster(t *testing.T, servers []shardServer) *shardCluster {
	c := &shardCluster{dir: t.TempDir(), settings: map[string]string{"shared_buffers": "16MB", "default_shard_count": "4"}}
	c.open(t)
	c.run(addShardServers(servers))
	for _, s := range servers {
		c.shards = append(c.shards, newSQLClient(t, s.URL("app")))
	}
	return c
}
