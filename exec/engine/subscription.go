package engine

import (
	"context"
	"fmt"
	"io"
	"maps"
	"strconv"
	"strings"

	"github.com/tributarydb/tributary/exec/internal/ddl"
	"github.com/tributarydb/tributary/exec/internal/subscription"
	"github.com/tributarydb/tributary/exec/notify"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Subscriptions implements ddl.Session and syscat.Session.
func (s *Session) Subscriptions() *subscription.Manager { return s.engine.subscriptions }

// RefreshSequences implements syscat.Session.
func (s *Session) RefreshSequences(name string) (int64, error) { return ddl.RefreshSequences(s, name) }

// subscriberSettings override whatever a role or a database has. Values arrive in the forms that these read.
var subscriberSettings = map[string]string{
	"session_replication_role": "replica", "synchronous_commit": "on", "foreign_twophase_commit": "required", "row_security": "off",
	"default_transaction_isolation": "read committed", "default_transaction_read_only": "off", "statement_timeout": "0", "lock_timeout": "0",
	"DateStyle": "ISO, MDY", "IntervalStyle": "postgres", "TimeZone": "UTC", "extra_float_digits": "3", "role": "none",
}

// subscriber is the session of a subscription's worker, and is its client too.
type subscriber struct {
	session *Session
	stop    context.CancelCauseFunc
	unwatch func() bool
	// prepared has the names of its statements, by their text.
	prepared map[string]string
	data     io.Reader
	tag      string
}

func (e *Engine) connectSubscriber(ctx context.Context, sub *catalog.Subscription, stop context.CancelCauseFunc) (subscription.Session, error) {
	c := e.committed.Load().Catalog
	database, role := catalog.Get[*catalog.Database](c, sub.Scope), catalog.Get[*catalog.Role](c, catalog.FirstRole)
	if database == nil {
		return nil, pgerr.New(pgerr.InvalidCatalogName, "the database has been dropped")
	}
	client := &subscriber{stop: stop, prepared: map[string]string{}}
	s := e.newSession(client)
	client.session, s.login = s, role.OID
	client.unwatch = context.AfterFunc(ctx, func() { s.Interrupt(context.Cause(ctx)) })
	if err := s.enter(database.Name); err != nil {
		return nil, err
	}
	params := maps.Clone(subscriberSettings)
	params["application_name"] = sub.Name
	err := s.startAs(role, params)
	if err == nil {
		err = e.register(s, role)
	}
	if err != nil {
		client.Close()
		return nil, err
	}
	return client, nil
}

func (c *subscriber) PID() int32 { return c.session.pid }

func (c *subscriber) Exec(role types.OID, sql string, params ...[]byte) (count int64, err error) {
	defer c.session.runAs(role)()
	if params == nil {
		err = c.session.Query(sql)
	} else {
		err = c.execute(sql, params)
	}
	count, _ = strconv.ParseInt(c.tag[strings.LastIndexByte(c.tag, ' ')+1:], 10, 64) // 0 if it has none
	return count, err
}

func (c *subscriber) execute(sql string, params [][]byte) error {
	const maxPrepared = 1000
	name, known := c.prepared[sql]
	if !known {
		if len(c.prepared) < maxPrepared {
			name = fmt.Sprint(len(c.prepared))
		}
		if err := c.session.Parse(name, sql, nil); err != nil {
			return err
		} else if name != "" {
			c.prepared[sql] = name
		}
	}
	if err := c.session.Bind("", name, nil, params, nil); err != nil {
		return err
	}
	defer c.session.ClosePortal("")
	_, err := c.session.Execute("", 0, false)
	return err
}

func (c *subscriber) Copy(role types.OID, sql string, data io.Reader) error {
	c.data = data
	_, err := c.Exec(role, sql)
	c.data = nil
	return err
}

func (c *subscriber) Record(origin *catalog.Origin) {
	c.session.engine.committed.Store(c.session.tx.Txn, origin)
}

func (c *subscriber) Close() {
	c.unwatch()
	c.session.Close()
}

// The rest implements Client.

func (c *subscriber) CopyIn(bool, int) (io.Reader, error) { return c.data, nil }
func (c *subscriber) Complete(tag string)                 { c.tag = tag }
func (c *subscriber) Hangup(reason *pgerr.Error)          { c.stop(reason) }
func (*subscriber) Notice(*pgerr.Error)                   {}
func (*subscriber) Parameter(_, _ string)                 {}
func (*subscriber) Notify([]notify.Message)               {}
func (*subscriber) Describe(*Result)                      {}
func (*subscriber) Rows(*Result, *vector.Batch) error     { return nil }
func (*subscriber) FlushRows()                            {}
func (*subscriber) Empty()                                {}

func (*subscriber) CopyOut(bool, int) io.WriteCloser {
	in, out := io.Pipe()
	_ = in.CloseWithError(pgerr.Unsupported("COPY TO STDOUT in a subscription")) // never fails
	return out
}
