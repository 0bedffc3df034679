package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/fdw/postgres/sqlgen"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// ownWork stands in for a table's name where a session records what it has written.
const ownWork = "the cluster's own commands"

// Define implements fdw.ShardHost.
func (w *wrapper) Define(ctx context.Context, statement *fdw.Statement, commands fdw.Commands) error {
	for server := range commands {
		p, err := w.poolOf(statement, server)
		if err != nil {
			return err
		}
		// A prepared statement has the types of its result fixed, and fails once a table has others.
		forgetStatements := func() { p.epoch.Add(1) }
		defer forgetStatements()
		statement.Txn.OnCommit(forgetStatements)
		statement.Txn.OnRollback(forgetStatements)
	}
	return w.Execute(ctx, statement, commands)
}

// Execute implements fdw.ShardHost.
func (w *wrapper) Execute(ctx context.Context, statement *fdw.Statement, commands fdw.Commands) error {
	var sessions []*session
	for _, server := range slices.Sorted(maps.Keys(commands)) {
		p, err := w.findPool(statement, catalog.Get[*catalog.Server](statement.Catalog, server))
		if err != nil {
			return err
		}
		s := w.joinSession(statement, p)
		if err := s.awaitCommits(ctx); err != nil {
			return err
		}
		sessions = append(sessions, s)
	}
	for sent, more := 0, true; more; sent += maxPipelined {
		more = false
		for _, s := range sessions {
			own := commands[s.pool.Server]
			if sent >= len(own) {
				continue
			}
			more = true
			if err := s.write(ctx, statement.Command, ownWork, func(c *conn) error {
				for _, sql := range own[sent:min(sent+maxPipelined, len(own))] {
					c.command(sql)
				}
				return c.send(ctx)
			}); err != nil {
				return err
			}
		}
	}
	for _, s := range sessions {
		if err := s.wait(ctx); err != nil {
			return err
		}
	}
	return nil
}

// awaitCommits waits until the server has every commit that is final here. A lock that was taken
// here is released before then, so it does not keep a statement from overtaking the last holder's rows.
func (s *session) awaitCommits(ctx context.Context) error {
	manager := s.txn.Manager()
	if err := manager.SecondPhases().Await(ctx, []txn.Place{s.pool.place()}, txn.AnyChanges); err != nil {
		return err
	}
	return manager.CatchUp(ctx, s.pool.place())
}

func (w *wrapper) poolOf(statement *fdw.Statement, server types.OID) (*pool, error) {
	return w.findPool(statement, catalog.Get[*catalog.Server](statement.Catalog, server))
}

// ExecuteAlone implements fdw.ShardHost.
func (w *wrapper) ExecuteAlone(ctx context.Context, statement *fdw.Statement, commands fdw.Commands) error {
	servers := slices.Sorted(maps.Keys(commands))
	failures := make([]error, len(servers))
	var all sync.WaitGroup
	for i, server := range servers {
		p, err := w.poolOf(statement, server)
		if failures[i] = err; err != nil {
			continue
		}
		from := onBehalf{p, clientOf(statement.Txn)}
		all.Go(func() {
			failures[i] = pgerr.Contain(func() error { return from.runAlone(ctx, commands[server]) })
		})
	}
	all.Wait()
	return cmp.Or(failures...)
}

func (o onBehalf) runAlone(ctx context.Context, commands []string) error {
	for retried := false; ; retried = true {
		c, err := o.pin(ctx, o.client)
		if err != nil {
			return err
		}
		for i := 0; i < len(commands) && err == nil; i++ {
			c.command(commands[i])
			err = c.roundTrip(ctx)
		}
		c.stop()
		again := c.diedIdle() && !retried
		if o.unpin(c); !again {
			return err
		}
	}
}

// Ask implements fdw.ShardHost.
func (w *wrapper) Ask(ctx context.Context, statement *fdw.Statement, server types.OID, sql string, columns int) ([][]string, error) {
	from, err := w.lenderFor(statement, catalog.Get[*catalog.Server](statement.Catalog, server))
	if err != nil {
		return nil, err
	}
	return ask(ctx, from, sqlgen.Table{}, sql, columns)
}

const factsQuery = `SELECT unnest(ARRAY[current_user::text, current_database()::text, current_setting('max_prepared_transactions'),
	has_database_privilege(current_database(), 'CREATE')::text, current_setting('transaction_read_only'), (%s)])`

// Inspect implements fdw.ShardHost. An address has many spellings, but an advisory lock belongs to one database.
// So the server is the same as another if a lock that is held on it cannot be taken there.
func (w *wrapper) Inspect(ctx context.Context, statement *fdw.Statement, server *catalog.Server, others []*catalog.Server, token int64) (*fdw.ServerFacts, error) {
	p, err := w.poolOf(statement, server.OID)
	if err != nil {
		return nil, err
	}
	c, err := p.pin(ctx, clientOf(statement.Txn))
	if err != nil {
		return nil, err
	}
	defer p.unpin(c)
	defer c.rollBack("ROLLBACK")
	lock := fmt.Sprintf("SELECT pg_try_advisory_xact_lock(%d)::text", token)
	c.control(c.begin(txn.ReadCommitted))
	answers, err := c.column(ctx, fmt.Sprintf(factsQuery, lock))
	if err != nil || len(answers) < 6 {
		return nil, cmp.Or[error](err, errMalformed)
	}
	answers, has := answers[len(answers)-6:], c.has
	facts := &fdw.ServerFacts{
		Version: has.version, Encoding: has.encoding, Unicode: has.unicode,
		User: answers[0], Database: answers[1], MayCreate: answers[3] == "true", ReadOnly: answers[4] == "on", IsCaller: answers[5] == "false",
	}
	facts.MaxPreparedTransactions, _ = strconv.Atoi(answers[2]) // 0 if it has no such setting
	queries := map[types.OID]string{}
	for _, other := range others {
		queries[other.OID] = lock
	}
	locked := w.Probe(ctx, statement, queries)
	for _, other := range others {
		answer := locked[other.OID]
		if failure, ok := errors.AsType[*pgerr.Error](answer.Err); ok && failure.Code[:2] == "08" { // it is down, and so is not the same
			continue
		} else if answer.Err != nil {
			return nil, answer.Err
		} else if slices.Equal(answer.Rows, []string{"false"}) {
			facts.SameAs = other
		}
	}
	return facts, nil
}
