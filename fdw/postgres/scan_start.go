package postgres

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// start sends the query. It tries again once if the connection had died, and once if the remote table had changed.
func (r *result) start() (err error) {
	for mayReconnect, mayPrepare := true, true; ; r.giveBack() {
		if r.conn, err = r.lender.lend(r.ctx, r); err != nil {
			return err
		}
		r.repeating, err = false, r.send(r.conn)
		switch {
		case mayReconnect && r.conn.diedIdle():
			mayReconnect = false
		case mayPrepare && !r.final && r.conn.lost == nil && pgerr.Is(err, pgerr.FeatureNotSupported):
			mayPrepare, r.repeating = false, true
		default:
			return err
		}
	}
}

// send runs the query, and reads as far as its first row.
func (r *result) send(c *conn) error {
	q := r.query
	if r.portal != "" && r.inherits {
		c.followZone(q)
		c.out.SendExecute(&pgproto3.Execute{Portal: r.portal})
		c.out.SendClose(&pgproto3.Close{ObjectType: 'P', Name: r.portal})
		r.portal = ""
		return c.exchange(r.ctx)
	}
	probe, err := c.describe(r.ctx, q)
	if err != nil {
		return err
	}
	args, err := q.argumentsFor(c, r.args)
	if err = cmp.Or(err, c.checkTraits(q)); err == nil {
		r.args = args
		if q.collates && c.has.encoding == "LATIN1" {
			q, args, err = q.inLatin1(args)
		}
	}
	if err != nil {
		return cmp.Or(c.roundTrip(r.ctx), err) // the request may have been begun
	}
	sql, formats := q.adapt(probe.columns)
	if q.computes {
		c.out.SendDescribe(&pgproto3.Describe{ObjectType: 'S', Name: probe.name})
	}
	checks := r.inherits && c.mayBeRewritten(q)
	r.bind(c, sql, args, formats, checks)
	if err := c.exchange(r.ctx); err != nil {
		return err
	}
	if q.computes {
		current, err := c.description(r.ctx, len(probe.columns))
		if err != nil {
			return err
		}
		if !slices.Equal(current, probe.columns) {
			return c.errChanged(q)
		}
	}
	sent, err := c.description(r.ctx, len(formats))
	if err != nil {
		return err
	}
	r.formats = formats
	if err = c.checkTypes(q, formats, sent); err == nil && r.portal != "" {
		err = c.finish(r.ctx)
	} else if err == nil && checks {
		err = c.refuseRewritten(r.ctx, q)
	}
	if err != nil || r.inherits {
		return err
	}
	return r.cut.Took(c.pool.place()) // binding a portal takes its snapshot
}

// bind adds the query to the request. It also runs it, unless it is to wait in a portal.
func (r *result) bind(c *conn, sql string, args [][]byte, formats []int16, checks bool) {
	q := r.query
	c.followZone(q)
	statement := ""
	if q.hasLongList(args) {
		c.out.SendParse(&pgproto3.Parse{Query: sql, ParameterOIDs: q.parameterTypes})
	} else {
		statement = c.prepare(statementKey{sql, q.parameterKey}, func() []uint32 { return q.parameterTypes }).name
	}
	if r.portal != "" {
		c.portals++
		r.portal = "p" + strconv.Itoa(c.portals)
	}
	c.out.SendBind(&pgproto3.Bind{
		DestinationPortal: r.portal, PreparedStatement: statement,
		ParameterFormatCodes: []int16{binaryFormat}, Parameters: args, ResultFormatCodes: formats,
	})
	c.out.SendDescribe(&pgproto3.Describe{ObjectType: 'P', Name: r.portal})
	if checks {
		c.askRewritten(q)
	}
	if r.portal == "" {
		if r.urgent {
			c.out.Send(&pgproto3.Flush{})
		}
		c.out.SendExecute(&pgproto3.Execute{})
		if r.commits {
			c.command("COMMIT")
		}
	}
}

// explain adds the query to an error that the server raised.
func (r *result) explain(err error) error {
	if c := r.conn; c != nil && c.failure != nil && errors.Is(err, c.failure) {
		if c.speaksForUs(c.failure) {
			return err
		}
		return c.failure.WithWhere("remote SQL command: %s", r.query.sql)
	} else if c != nil && c.lost != nil && r.commits && r.inherits && importFailed(err) {
		return pgerr.New(pgerr.ConnectionFailure, `connection to server "%s" was lost: it held the statement's snapshot`, c.pool.Name)
	}
	return err
}
