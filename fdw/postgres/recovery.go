package postgres

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5/pgproto3"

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

// Prepared implements txn.Servers.
func (s servers) Prepared(ctx context.Context, p txn.Participant) (ids []string, err error) {
	err = s.visit(ctx, p, func(c *conn) (err error) {
		ids, err = c.column(ctx, "SELECT gid FROM pg_catalog.pg_prepared_xacts WHERE database = current_database()")
		return err
	})
	return ids, err
}

// Resolve implements txn.Servers.
func (s servers) Resolve(ctx context.Context, p txn.Participant, ids []string, commit bool) (errs []error) {
	for bulk := range slices.Chunk(ids, maxPipelined) {
		var answers []error
		err := s.visit(ctx, p, func(c *conn) error {
			answers = c.resolve(ctx, bulk, commit)
			return nil
		})
		if err != nil {
			answers = slices.Repeat([]error{err}, len(bulk))
		}
		errs = append(errs, answers...)
	}
	return errs
}

func (s servers) visit(ctx context.Context, p txn.Participant, work func(*conn) error) error {
	c := s.latest()
	server, mapping := catalog.Get[*catalog.Server](c, types.OID(p.Server)), catalog.Get[*catalog.UserMapping](c, types.OID(p.Mapping))
	if mapping == nil { // it may have been dropped and made again
		mapping = findMapping(c, types.OID(p.Server), p.User)
	}
	if server == nil || mapping == nil {
		return txn.ErrNoParticipant
	}
	t, err := s.wrapper.newTarget(c, server, mapping, p.User)
	if err != nil {
		return err
	}
	pool := s.wrapper.poolFor(t)
	for retried := false; ; retried = true {
		conn, err := pool.get(ctx)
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

// resolve ends some prepared transactions, if they exist, with one write. Each command must be alone in its request.
func (c *conn) resolve(ctx context.Context, ids []string, commit bool) []error {
	name, errs := choose(commit, "COMMIT PREPARED", "ROLLBACK PREPARED"), make([]error, len(ids))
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
		if c.busy && i < len(ids)-1 { // it could not tell where the later answers end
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

// column runs a query for one column of text.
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
