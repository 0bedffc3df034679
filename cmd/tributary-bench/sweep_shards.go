package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tributarydb/tributary/cmd/tributary-bench/lab"
	"github.com/tributarydb/tributary/cmd/tributary-bench/network"
	"github.com/tributarydb/tributary/cmd/tributary-bench/report"
)

// sweepShard is a database that serves as a shard, and how a coordinator reaches it.
type sweepShard struct {
	*lab.Peer
	host, user, password, database, sslMode string
}

// startShards starts those that are not given by URL, and puts each behind its link.
func (s *sweep) startShards(ctx context.Context) (shards []sweepShard, err error) {
	var networks []string
	linked := map[string][]string{} // the shards of each
	for i := 1; i <= s.Shards; i++ {
		shard := sweepShard{host: "127.0.0.1", user: "postgres", database: "postgres", sslMode: "disable"}
		if len(s.Servers) > 0 {
			shard, err = s.borrowShard(ctx, s.Servers[(i-1)%len(s.Servers)])
		} else {
			shard.Peer, err = s.StartPostgres(ctx, map[string]string{"max_prepared_transactions": "100"})
		}
		if k := s.linkTo(i); err == nil && k.String() != "" {
			var stop func() error
			if shard.Port, stop, err = k.RelayTo(ctx, shard.address(), s.Report.Seed+uint64(i)); err == nil {
				shard.host = "127.0.0.1"
				s.Defer(stop)
			}
			if linked[k.Describe()] = append(linked[k.Describe()], strconv.Itoa(i)); len(linked[k.Describe()]) == 1 {
				networks = append(networks, k.Describe())
			}
		}
		if err != nil {
			return nil, fmt.Errorf("shard %d: %w", i, err)
		}
		shards = append(shards, shard)
	}
	for i, network := range networks {
		if len(linked[network]) == s.Shards {
			networks[i] += " to each shard"
		} else {
			networks[i] += " to s" + strings.Join(linked[network], ", s")
		}
	}
	if len(networks) > 0 {
		s.Report.Network = "simulated network: " + strings.Join(networks, " | ")
	}
	return shards, nil
}

// linkTo returns the last [[link]] that names a shard, or else the file's own.
func (s *sweep) linkTo(shard int) network.Link {
	for _, own := range slices.Backward(s.Links) {
		if slices.Contains(own.Shards, shard) {
			return own.Link
		}
	}
	return s.Lab.Link
}

// borrowShard makes a database on an existing server, and drops it at the end. Nothing else there is touched.
func (s *sweep) borrowShard(ctx context.Context, address string) (shard sweepShard, err error) {
	parsed, err := url.Parse(address)
	if err != nil || !strings.HasPrefix(parsed.Scheme, "postgres") || parsed.Hostname() == "" {
		return shard, errors.New("a server must be given as postgres://user@host:port/database")
	}
	config, err := pgconn.ParseConfig(address)
	if err != nil {
		return shard, err
	}
	owner := &lab.Peer{System: report.Postgres}
	if owner.Conn, err = pgconn.ConnectConfig(ctx, config); err != nil {
		return shard, err
	}
	s.Defer(func() error { return owner.Conn.Close(context.Background()) })
	config = config.Copy()
	config.Database = "tributary_bench_" + strings.ToLower(rand.Text())
	if err := owner.Exec(ctx, "CREATE DATABASE "+config.Database); err != nil {
		return shard, err
	}
	s.Defer(func() error {
		return owner.Exec(context.Background(), "DROP DATABASE "+config.Database+" WITH (FORCE)")
	})
	shard = sweepShard{&lab.Peer{System: report.Postgres, Port: int(config.Port)}, config.Host, config.User, config.Password, config.Database, cmp.Or(parsed.Query().Get("sslmode"), "prefer")}
	if shard.Conn, err = pgconn.ConnectConfig(ctx, config); err == nil {
		s.Defer(func() error { return shard.Conn.Close(context.Background()) })
	}
	return shard, err
}

func (s sweepShard) address() string { return net.JoinHostPort(s.host, strconv.Itoa(s.Port)) }

func literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// attach makes it a coordinator's server with a number: a shard server if distributed is set, and otherwise a foreign one.
// Its error does not quote the statement, which has the password.
func (s sweepShard) attach(ctx context.Context, coordinator *lab.Peer, number int, distributed bool) error {
	login, user := "user "+literal(s.user), url.User(s.user)
	if s.password != "" {
		login, user = login+", password "+literal(s.password), url.UserPassword(s.user, s.password)
	}
	sql := fmt.Sprintf(`CREATE EXTENSION IF NOT EXISTS postgres_fdw;
		CREATE SERVER s%[1]d FOREIGN DATA WRAPPER postgres_fdw
			OPTIONS (host %[2]s, port '%[3]d', dbname %[4]s, sslmode %[5]s, async_capable 'true', fetch_size '10000');
		CREATE USER MAPPING FOR CURRENT_USER SERVER s%[1]d OPTIONS (%[6]s)`, number, literal(s.host), s.Port, literal(s.database), literal(s.sslMode), login)
	if distributed {
		address := url.URL{Scheme: "postgres", User: user, Host: s.address(), Path: s.database, RawQuery: url.Values{"sslmode": {s.sslMode}}.Encode()}
		sql = fmt.Sprintf("SELECT add_shard_server('s%d', %s)", number, literal(address.String()))
	}
	if _, err := coordinator.Conn.Exec(ctx, sql).ReadAll(); err != nil {
		return fmt.Errorf("%s: adding shard %d: %w", coordinator.System, number, err)
	}
	return nil
}
