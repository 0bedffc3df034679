package postgres

import (
	"context"
	"testing"

	"github.com/tributarydb/tributary/fdw/pgtest"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

func TestWrites(t *testing.T) {
	pg := pgtest.New(t, pgtest.Config{})
	rows := table("t", types.Int4)
	run := func(name, column string, test func(*testing.T, *fixture), serverOptions ...string) {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, pg, serverOptions...)
			f.remote("DROP TABLE IF EXISTS t; CREATE TABLE t (a " + column + ")")
			test(t, f)
			f.awaitBackends("state <> 'idle'", 0)
		})
	}

	run("batches, to another type", "text", func(t *testing.T, f *fixture) {
		tx := f.begin(txn.ReadCommitted)
		must(t, f.write(tx, "t", 1, 2500))
		expect(t, f.read(f.statement(tx), rows), series(1, 2500))
		expect(t, f.read(f.alone(), rows), "")
		must(t, tx.Commit(t.Context(), false))
		expect(t, f.read(f.alone(), rows), series(1, 2500))
	})

	run("savepoints", "int PRIMARY KEY", func(t *testing.T, f *fixture) {
		for _, isolation := range []txn.Isolation{txn.ReadCommitted, txn.RepeatableRead} {
			f.remote("TRUNCATE t")
			tx := f.begin(isolation)
			start := tx.Savepoint()
			must(t, f.write(tx, "t", 9, 9))
			tx.RollbackTo(start)
			must(t, f.write(tx, "t", 1, 1))
			outer := tx.Savepoint()
			must(t, f.write(tx, "t", 2, 2))
			inner := tx.Savepoint()
			for range 2 {
				must(t, f.write(tx, "t", 3, 3))
				expectError(t, f.write(tx, "t", 1, 1), pgerr.UniqueViolation, `foreign server "shard"`)
				tx.RollbackTo(inner)
				expect(t, f.read(f.statement(tx), rows), "1 2")
			}
			f.insert(f.statement(tx), "t", 10, 3000) // a statement that fails here
			tx.RollbackTo(outer)
			must(t, f.write(tx, "t", 4, 4))
			must(t, tx.Commit(t.Context(), false))
			expect(t, f.read(f.alone(), rows), "1 4")
		}
	})

	run("scans do not see later writes", "int", func(t *testing.T, f *fixture) {
		tx := f.begin(txn.ReadCommitted)
		first := f.statement(tx)
		in := f.insert(first, "t", 1, 20000)
		expect(t, f.read(first, rows), "")
		must(t, in.Flush(t.Context()))

		unstarted, started := f.open(t.Context(), f.statement(tx), rows), f.open(t.Context(), f.statement(tx), rows)
		must(t, started.Next(started.batch, 1))
		second := f.statement(tx)
		in = f.insert(second, "t", 20001, 40000)
		expect(t, f.read(second, rows), series(1, 20000))
		must(t, in.Flush(t.Context()))
		for from, c := range []*cursor{unstarted, started} {
			got, err := c.rest()
			must(t, err)
			expect(t, got, series(from+1, 20000))
		}
		expectError(t, unstarted.Open(t.Context(), second, nil), pgerr.FeatureNotSupported, `"t"`)
		expect(t, f.read(first, rows), "") // as a cursor would
		expect(t, f.read(f.statement(tx), rows), series(1, 40000))
		tx.Rollback()
	})

	run("isolation", "int", func(t *testing.T, f *fixture) {
		committed, repeatable := f.begin(txn.ReadCommitted), f.begin(txn.RepeatableRead)
		must(t, f.write(committed, "t", 1, 1))
		expect(t, f.read(f.statement(repeatable), rows), "")
		f.remote("INSERT INTO t VALUES (2)")
		expect(t, f.read(f.statement(committed), rows), "1 2")
		expect(t, f.read(f.statement(repeatable), rows), "")
		committed.Rollback()
		repeatable.Rollback()
	})

	run("canceled while it waits for a lock", "int PRIMARY KEY", func(t *testing.T, f *fixture) {
		holder, tx := f.begin(txn.ReadCommitted), f.begin(txn.ReadCommitted)
		must(t, f.write(holder, "t", 2, 2))
		must(t, f.write(tx, "t", 1, 1))
		savepoint := tx.Savepoint()
		ctx, cancel := context.WithCancel(t.Context())
		failed, in := make(chan error), f.insert(f.statement(tx), "t", 2, 2)
		go func() { failed <- in.Flush(ctx) }()
		f.awaitBackends("wait_event_type = 'Lock'", 1)
		if cancel(); <-failed == nil {
			t.Fatal("the insert succeeded")
		}
		tx.RollbackTo(savepoint)
		must(t, tx.Commit(t.Context(), false))
		holder.Rollback()
		expect(t, f.read(f.alone(), rows), "1")
	})

	run("commit fails", "int UNIQUE DEFERRABLE INITIALLY DEFERRED", func(t *testing.T, f *fixture) {
		tx := f.begin(txn.ReadCommitted)
		must(t, f.write(tx, "t", 1, 1))
		must(t, f.write(tx, "t", 1, 1))
		expectError(t, tx.Commit(t.Context(), false), pgerr.UniqueViolation, `foreign server "shard"`)

		// The reply is lost while the deferred check waits for another transaction.
		holder, tx := f.begin(txn.ReadCommitted), f.begin(txn.ReadCommitted)
		must(t, f.write(holder, "t", 1, 1))
		must(t, f.write(tx, "t", 1, 1))
		failed := make(chan error)
		go func() { failed <- tx.Commit(t.Context(), false) }()
		f.awaitBackends("wait_event_type = 'Lock'", 1)
		f.remote("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE wait_event_type = 'Lock'")
		expectError(t, <-failed, pgerr.TransactionResolutionUnknown, `server "shard"`)
		holder.Rollback()
	})

	run("lost writes fail the transaction", "int", func(t *testing.T, f *fixture) {
		tx := f.begin(txn.ReadCommitted)
		must(t, f.write(tx, "t", 1, 1))
		savepoint := tx.Savepoint()
		f.remote("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name ~ '^tributary( pid=|$)'")
		f.awaitBackends("true", 0)
		if f.write(tx, "t", 2, 2) == nil {
			t.Fatal("a write succeeded on another connection")
		}
		tx.RollbackTo(savepoint)
		if tx.Commit(t.Context(), false) == nil {
			t.Fatal("the commit succeeded")
		}
		expect(t, f.read(f.alone(), rows), "")
	})

	run("every connection pinned", "int", func(t *testing.T, f *fixture) {
		holder := f.begin(txn.ReadCommitted)
		must(t, f.write(holder, "t", 1, 1))
		expect(t, f.read(f.alone(), rows), "")
		expectError(t, f.write(f.begin(txn.ReadCommitted), "t", 2, 2), pgerr.TooManyConnections, "pool_size")
		holder.Rollback()
	}, "pool_size", "2", "connect_timeout", "1")
}
