package lab

import (
	"cmp"
	"context"
	"fmt"

	"github.com/tributarydb/tributary/cmd/tributary-bench/network"
)

// AddShardServers starts some PostgreSQL servers, and gives them to a coordinator.
func (l *Lab) AddShardServers(ctx context.Context, coordinator *Peer, count int, settings map[string]string) (servers []*Peer, err error) {
	for i := range count {
		server, err := l.StartShard(ctx, settings)
		if err == nil {
			err = coordinator.Exec(ctx, fmt.Sprintf("SELECT add_shard_server('s%d', '%s')", i, server.ShardURL()))
		}
		if err != nil {
			return nil, err
		}
		servers = append(servers, server)
	}
	return servers, nil
}

// ShardURL is how a coordinator reaches the peer.
func (p *Peer) ShardURL() string {
	return fmt.Sprintf("postgres://postgres@127.0.0.1:%d/postgres?sslmode=disable", p.Port)
}

// SettleAll leaves servers that have been loaded with nothing to do in the background.
func SettleAll(ctx context.Context, servers ...*Peer) error {
	return InTurn(1, servers, func(p *Peer) error { return cmp.Or(p.Exec(ctx, "VACUUM ANALYZE", "CHECKPOINT"), p.Settle(ctx)) })
}

// StartShard starts a PostgreSQL whose port leads through the link. Its own connection does not.
func (l *Lab) StartShard(ctx context.Context, settings map[string]string) (*Peer, error) {
	shard, err := l.StartPostgres(ctx, settings)
	if err != nil || l.Link == (network.Link{}) {
		return shard, err
	}
	port, stop, err := l.Link.Relay(ctx, shard.Port)
	if err == nil {
		shard.Port, l.undo, l.Report.Network = port, append(l.undo, stop), l.Link.String()
	}
	return shard, err
}
