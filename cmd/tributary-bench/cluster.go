package main

import (
	"cmp"
	"context"
	"fmt"
)

// addShardServers starts some PostgreSQL servers, and gives them to a coordinator.
func (l *lab) addShardServers(ctx context.Context, coordinator *peer, count int, settings map[string]string) (servers []*peer, err error) {
	for i := range count {
		server, err := l.startShard(ctx, settings)
		if err == nil {
			err = coordinator.exec(ctx, fmt.Sprintf("SELECT add_shard_server('s%d', '%s')", i, server.shardURL()))
		}
		if err != nil {
			return nil, err
		}
		servers = append(servers, server)
	}
	return servers, nil
}

func (p *peer) shardURL() string {
	return fmt.Sprintf("postgres://postgres@127.0.0.1:%d/postgres?sslmode=disable", p.port)
}

// settleAll leaves servers that have been loaded with nothing to do in the background.
func settleAll(ctx context.Context, servers ...*peer) error {
	return inTurn(1, servers, func(p *peer) error { return cmp.Or(p.exec(ctx, "VACUUM ANALYZE", "CHECKPOINT"), p.settle(ctx)) })
}
