package server_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tributarydb/tributary/fdw/pgtest"
)

var soakLength = flag.Duration("soak", 3*time.Second, "how long TestSoak runs its clients")

// soakClients overrun the pools, so that transactions last for many seconds. A move waits for those, and so gets fewer clients.
const soakClients, clientsBesideMoves = 200, 24

// soak is a cluster under load, and what has become of its clients' work.
type soak struct {
	*shardCluster
	servers []*pgtest.Server
	// database is the one that the shards are in.
	database string
	moves    bool

	mu sync.Mutex
	// outcomes counts the jobs that succeeded by their name, and the others by their SQLSTATE.
	outcomes map[string]int
}

func TestSoak(t *testing.T) {
	t.Run("partitions", func(t *testing.T) {
		s := &soak{database: "postgres"}
		for _, major := range []int{pgtest.Oldest(), pgtest.Newest()} {
			s.servers = append(s.servers, pgtest.New(t, pgtest.Config{Major: major}))
		}
		s.shardCluster = newShardCluster(t, s.servers...)
		for name, columns := range soakTables {
			s.partition(name, columns, "LIST (place)", "FOR VALUES IN (0)", "FOR VALUES IN (1)", "DEFAULT")
		}
		s.soak(soakClients, func(context.Context) {})
	})
	t.Run("distributed", func(t *testing.T) {
		servers := newLogicalServers(t, 16, pgtest.Newest())
		s := &soak{shardCluster: newCluster(t, servers), servers: []*pgtest.Server{servers[0].Server, servers[1].Server}, database: "app", moves: true}
		for name, columns := range soakTables {
			s.run(fmt.Sprintf("CREATE TABLE %s (%s)", name, columns))
		}
		// The tallies stay in local pages.
		s.run("SELECT create_distributed_table('accounts', 'id'), create_distributed_table('readings', 'id'), create_distributed_table('entries', 'place')")
		s.soak(clientsBesideMoves, s.keepMoving)
		for i, shard := range s.shards {
			shard.await("SELECT slot_name FROM pg_replication_slots", "")
			shard.await("SELECT count(*) FROM pg_tables WHERE tablename LIKE 'accounts%'",
				s.run(fmt.Sprintf("SELECT count(*) FROM pg_shards WHERE table_name::text = 'accounts' AND server_name = 's%d'", i)))
		}
	})
}

// soak runs some clients, with other work beside them.
func (s *soak) soak(count int, beside func(context.Context)) {
	t := s.t
	s.outcomes = map[string]int{}
	s.fillSoakTables()
	clients := make([]*soakClient, count)
	for i := range clients {
		clients[i] = &soakClient{id: i}
	}
	s.doEachJob(clients[0]) // what the server sets up on first use is part of the baseline
	s.awaitRest()
	baseline := s.resources()

	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer func() { stop(); running.Wait() }()
	for _, client := range clients {
		running.Go(func() { s.keepBusy(ctx, client) })
	}
	running.Go(func() { beside(ctx) })
	restarts := s.restartShardsUntil(time.Now().Add(*soakLength))
	stop()
	running.Wait()
	t.Logf("%d restarts of shards; outcomes: %v", restarts, s.outcomes)

	s.checkTotals(clients)
	s.awaitRest()
	s.doEachJob(clients[0])
	s.awaitRest()
	s.awaitResources(baseline)
}

// keepMoving moves one random shard after another to the other server. A restart may end a move, but one has to succeed.
func (s *soak) keepMoving(ctx context.Context) {
	mover := s.connect()
	defer func() { _ = mover.Close(s.t.Context()) }()
	for moved := false; (ctx.Err() == nil || !moved) && !s.t.Failed(); time.Sleep(min(*soakLength/100, time.Second)) {
		_, err := mover.try(`SELECT move_shard(shard_id, CASE server_name WHEN 's0' THEN 's1' ELSE 's0' END)
			FROM (SELECT shard_id, server_name FROM pg_shards ORDER BY random() LIMIT 1) chosen`)
		outcome := "move"
		if failure, answered := errors.AsType[*pgconn.PgError](err); answered && excusable(failure.Code) {
			outcome = "move ended by " + failure.Code
		} else if moved = true; err != nil {
			s.t.Errorf("move: %s", describeError(err))
		}
		s.count(outcome)
	}
}

func (s *soak) count(outcome string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.outcomes[outcome]++
}

// doEachJob runs alone and undisturbed, so no job may fail.
func (s *soak) doEachJob(client *soakClient) {
	client.sqlClient = s.connect()
	for name, job := range soakJobs {
		if err := job(client); err != nil {
			s.t.Fatalf("%s: %s", name, describeError(err))
		}
	}
	_ = client.Close(s.t.Context())
}

// keepBusy runs random jobs on one connection after another.
func (s *soak) keepBusy(ctx context.Context, client *soakClient) {
	names := slices.Collect(maps.Keys(soakJobs))
	for ctx.Err() == nil {
		conn, err := pgx.Connect(s.t.Context(), s.coordinator.URL("postgres")+"&work_mem=64kB&min_parallel_table_scan_size=0")
		if err != nil {
			s.t.Errorf("connecting: %v", err)
			return
		}
		client.sqlClient = sqlClient{s.t, conn}
		for connected := true; connected && ctx.Err() == nil; {
			connected = s.attempt(client, names[rand.IntN(len(names))])
		}
		_ = conn.Close(s.t.Context())
	}
}

// attempt runs a job, and may cancel it or drop its connection on the way. It reports whether the connection is left.
func (s *soak) attempt(client *soakClient, name string) (connected bool) {
	conn, dice := client.PgConn(), rand.IntN(20)
	cancels, drops := dice < 2, dice == 2
	var fault sync.WaitGroup
	if cancels || drops {
		fault.Go(func() {
			// Every scale is as likely, so that a fault meets each stage of a job however slow the machine is.
			time.Sleep(rand.N(time.Millisecond << rand.IntN(11)))
			if drops {
				_ = conn.Conn().Close()
			} else {
				_ = conn.CancelRequest(s.t.Context())
			}
		})
	}
	outcome, err := name, soakJobs[name](client)
	fault.Wait()
	failure, answered := errors.AsType[*pgconn.PgError](err)
	switch {
	case answered && excusable(failure.Code):
		outcome = failure.Code
	case err != nil && !answered && drops && !errors.Is(err, errWrongAnswer):
		outcome = "dropped"
	case err != nil:
		s.t.Errorf("%s: %s", name, describeError(err))
	}
	s.count(outcome)
	if drops {
		return false
	} else if err != nil {
		_, err = client.try("ROLLBACK")
	}
	return err == nil
}

// excusable reports whether a cancel, a shard's restart or contention explains an error.
func excusable(code string) bool {
	return strings.HasPrefix(code, "08") && code != "08P01" || strings.HasPrefix(code, "57") ||
		code == "40001" || code == "40P01" || code == "53300"
}

// restartShardsUntil crashes or restarts a shard now and then. Between two restarts, a transfer has to succeed.
func (s *soak) restartShardsUntil(end time.Time) (restarts int) {
	for ; !s.t.Failed() && (restarts == 0 || time.Now().Before(end)); restarts++ {
		time.Sleep(rand.N(min(*soakLength/2, 20*time.Second) + 1))
		i := rand.IntN(len(s.servers))
		var err error
		if restarts%2 == 0 {
			err = s.servers[i].Crash()
		}
		if err = errors.Join(err, s.servers[i].Restart()); err != nil {
			s.t.Fatal(err)
		}
		if s.awaitTransfer(); s.moves && restarts%2 == 0 {
			s.awaitMove(end)
		}
	}
	// Only now: the test keeps each of these clients to its end, and they would count as a leak.
	for i, shard := range s.servers {
		_ = s.shards[i].Close(s.t.Context())
		s.shards[i] = newSQLClient(s.t, shard.URL(s.database))
	}
	return restarts
}

// awaitTransfer has no deadline of its own, as an overloaded machine makes most jobs time out. Jobs only have to keep ending.
func (s *soak) awaitTransfer() {
	progress := func() (transfers, jobs int) {
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, count := range s.outcomes {
			jobs += count
		}
		return s.outcomes["transfer"], jobs
	}
	before, jobs := progress()
	for transfers := before; transfers == before && !s.t.Failed(); {
		seen := jobs
		pollUntil(s.t, "any job to end", func() bool { transfers, jobs = progress(); return jobs > seen })
	}
}

// awaitMove lets one reach its switch under load, which a restart would mostly forestall.
func (s *soak) awaitMove(end time.Time) {
	moves := func() int {
		s.mu.Lock()
		defer s.mu.Unlock()
		return s.outcomes["move"]
	}
	for before := moves(); moves() == before && time.Now().Before(end) && !s.t.Failed(); {
		time.Sleep(10 * time.Millisecond)
	}
}

func (s *soak) checkTotals(clients []*soakClient) {
	s.await("SELECT count(*) FROM pg_stat_activity WHERE pid <> pg_backend_pid()", "0")
	// A pooled connection that a restart has broken is replaced unseen, so these may not fail.
	s.expect("SELECT count(*), sum(balance) FROM accounts", fmt.Sprintf("%d,0", soakAccounts))
	s.expect("SELECT count(*) FROM (SELECT FROM entries GROUP BY client HAVING sum(amount) <> 0) halves", "0")
	s.expect("SELECT (SELECT sum(moves) FROM accounts) - 2 * sum(transfers) FROM tallies", "0")
	for _, c := range clients {
		s.expect(fmt.Sprintf("SELECT transfers BETWEEN %d AND %d FROM tallies WHERE client = %d", c.acknowledged, c.commitsSent, c.id), "t")
	}
}

// awaitRest waits until nothing is left of any client, here or on a shard.
func (s *soak) awaitRest() {
	s.await("SELECT count(*) FROM pg_stat_activity WHERE pid <> pg_backend_pid()", "0")
	s.await("SELECT count(*) FROM pg_foreign_xacts", "0")
	s.await("SELECT count(*) FROM pg_locks WHERE pid IS DISTINCT FROM pg_backend_pid()", "0")
	s.await("SELECT count(*) FROM pg_class WHERE relpersistence = 't'", "0")
	s.await("SELECT coalesce(sum(busy + pinned), 0) FROM pg_foreign_pools", "0")
	for _, shard := range s.shards {
		shard.await("SELECT count(*) FROM pg_prepared_xacts", "0")
		pollUntil(s.t, "a shard's connections to close", func() bool {
			s.run("SELECT postgres_fdw_disconnect_all()") // each time, as a resolver may have made another
			return shard.run("SELECT count(*)"+wrapperBackends) == "0"
		})
	}
}
