package postgres

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/tributarydb/tributary/fdw/postgres/connect"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// servers is the resolver's way to prepared transactions. It borrows connections, which pinned ones never use up.
type servers struct {
	wrapper *wrapper
	latest  func() *catalog.Catalog
	*watchers
}

// Servers implements fdw.Wrapper.
func (w *wrapper) Servers(latest func() *catalog.Catalog) txn.Servers {
	return servers{w, latest, &watchers{conns: map[string]*conn{}}}
}

// Database implements txn.Servers.
func (s servers) Database(p txn.Participant) txn.Database { return participant{s, p} }

// participant is a txn.Database that borrows a connection for each call.
type participant struct {
	servers
	txn.Participant
}

// Prepared implements txn.Database.
func (p participant) Prepared(ctx context.Context) (ids []string, err error) {
	err = p.visit(ctx, p.Participant, func(c *conn) (err error) {
		ids, err = c.Prepared(ctx)
		return err
	})
	return ids, err
}

// Promoted implements txn.Database.
func (p participant) Promoted(ctx context.Context) (promoted bool, err error) {
	err = p.visit(ctx, p.Participant, func(c *conn) (err error) {
		promoted, err = c.Promoted(ctx)
		return err
	})
	return promoted, err
}

// Resolve implements txn.Database.
func (p participant) Resolve(ctx context.Context, branches []txn.Branch, commit bool) (errs []error) {
	err := p.visit(ctx, p.Participant, func(c *conn) error {
		errs = c.Resolve(ctx, branches, commit)
		return nil
	})
	if err != nil {
		return slices.Repeat([]error{err}, len(branches))
	}
	return errs
}

func (s servers) visit(ctx context.Context, p txn.Participant, work func(*conn) error) error {
	c := s.latest()
	server, mapping := catalog.Get[*catalog.Server](c, types.OID(p.Server)), catalog.Get[*catalog.UserMapping](c, types.OID(p.Mapping))
	if mapping == nil { // it may have been dropped and made again
		mapping = connect.FindMapping(c, types.OID(p.Server), p.User)
	}
	if server == nil || mapping == nil {
		return txn.ErrNoParticipant
	}
	t, err := connect.NewTarget(c, server, mapping, p.User, s.wrapper.config.SelfAddress)
	if err != nil {
		return err
	}
	pool := s.wrapper.poolFor(t)
	for retried := false; ; retried = true {
		conn, err := pool.take(ctx, true)
		if err != nil {
			return err
		}
		err = work(conn)
		again := conn.diedIdle() && !retried
		pool.put(conn)
		if !again {
			return err
		}
	}
}

// settlePatience is how long a client waits for someone else to end a transaction that a promoted standby has prepared.
const settlePatience = time.Second

// get returns a connection for put, whose server has heard all the commits that it is thought to have.
// Only a new connection can lead to a server that has not, or one that was opened to a standby.
func (p *pool) get(ctx context.Context, by client, patient bool) (*conn, error) {
	for pause := 10 * time.Millisecond; ; pause *= 2 {
		c, err := p.take(ctx, patient)
		if err != nil || c.settled && (!c.standby || !by.manager.Enlisted(p.place())) {
			return c, err
		}
		// A server that hides its prepared transactions is of use until it takes part in a two-phase commit.
		if err = by.manager.Settle(ctx, c); err == nil || hidesPrepared(err) && !by.manager.Enlisted(p.place()) {
			c.settled = true
			return c, nil
		}
		hopeless := c.lost != nil && !c.diedIdle() || pause > settlePatience/2
		p.put(c)
		if hopeless || ctx.Err() != nil {
			return nil, pgerr.From(err).WithWhere(`looking for unfinished commits on foreign server "%s"`, p.Name)
		}
		by.manager.Sweep(ctx, p.place())
		time.Sleep(pause)
	}
}

func hidesPrepared(err error) bool {
	return pgerr.Is(err, pgerr.InsufficientPrivilege) && strings.Contains(err.Error(), "pg_prepared_xact")
}

// preparedQuery gives an empty id if the server is a standby, which shows no prepared transactions until it is promoted.
const preparedQuery = `SELECT gid FROM pg_catalog.pg_prepared_xacts WHERE database = pg_catalog.current_database()
	UNION ALL SELECT '' WHERE pg_catalog.pg_is_in_recovery()`

// Prepared implements txn.Database.
func (c *conn) Prepared(ctx context.Context) ([]string, error) {
	ids, err := c.column(ctx, preparedQuery)
	if err == nil {
		standby := slices.Contains(ids, "")
		c.standby, c.settled = standby, c.settled && standby == c.standby
	}
	return ids, err
}

// Promoted implements txn.Database. Each promotion starts a timeline, whose number starts the names of the log's files.
func (c *conn) Promoted(ctx context.Context) (bool, error) {
	if c.started == "" { // a Tributary has no standbys
		return false, nil
	}
	names, err := c.column(ctx, "SELECT pg_catalog.pg_walfile_name(pg_catalog.pg_current_wal_lsn())")
	return len(names) != 1 || !strings.HasPrefix(names[0], "00000001"), err
}

// Resolve implements txn.Database.
func (c *conn) Resolve(ctx context.Context, branches []txn.Branch, commit bool) []error {
	errs := make([]error, len(branches))
	var here []int
	for i, branch := range branches {
		if branch.System == "" || c.system == "" || branch.System == c.system {
			here = append(here, i)
			continue
		}
		// Here it would not exist, which would pass for its having committed.
		errs[i] = pgerr.New(pgerr.ObjectNotInPrerequisiteState, `server "%s" is owed a commit, and now points at another system`, c.pool.Name).
			WithDetail(`Transaction "%s" was prepared on the system with identifier %s, and this is %s.`, branch.ID, branch.System, c.system).
			WithHint("Point the server back, or give the transaction up with pg_remove_foreign_xact.")
	}
	for bulk := range slices.Chunk(here, maxPipelined) {
		ids := make([]string, len(bulk))
		for k, i := range bulk {
			ids[k] = branches[i].ID
		}
		for k, err := range c.resolve(ctx, ids, commit) {
			errs[bulk[k]] = err
		}
	}
	return errs
}

// resolve ends some prepared transactions, if they exist, with one write. Each command must be alone in its request.
// It never cancels one. A command that waits for a synchronous standby would then succeed without that standby.
func (c *conn) resolve(ctx context.Context, ids []string, commit bool) []error {
	name, errs := choose(commit, "COMMIT PREPARED", "ROLLBACK PREPARED"), make([]error, len(ids))
	c.resolving = true
	defer func() { c.resolving = false }()
	for i, id := range ids {
		if i > 0 {
			c.out.SendSync(&pgproto3.Sync{})
		}
		c.command(name + " " + quote.QuoteLiteral(id))
	}
	err := c.exchange(ctx)
	for i := range ids {
		if err == nil {
			c.busy, c.tag, c.failure = true, "", nil
			err = c.finish(ctx)
		}
		if c.busy {
			_ = c.lose(err)
		} else if err == nil && c.tag != name {
			err = c.lose(errMalformed)
		}
		errs[i] = err
		if c.lost == nil && !c.busy {
			// A replica may not have replayed it yet, but refuses the command with another error.
			if pgerr.Is(err, pgerr.UndefinedObject) {
				errs[i] = nil
			}
			err = nil
		}
	}
	return errs
}

// column ends the request with a query for one column of text. After the server's error it still returns the earlier rows.
func (c *conn) column(ctx context.Context, sql string) (values []string, err error) {
	c.command(sql)
	if err := c.exchange(ctx); err != nil {
		return nil, err
	}
	for c.busy {
		message, err := c.receive(ctx)
		if err != nil {
			return nil, err
		}
		if message[0] == dataRow {
			var row pgproto3.DataRow
			if row.Decode(message[headerSize:]) != nil || len(row.Values) != 1 {
				return nil, c.lose(errMalformed)
			}
			values = append(values, string(row.Values[0]))
		}
	}
	return values, c.outcome()
}
