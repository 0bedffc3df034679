package postgres

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

// A server converts strings to and from UTF8, but computes in its own encoding. In SQL_ASCII, length counts bytes.
// In LATIN1, md5 hashes other bytes than ours. So only a server in UTF8 is asked to look inside a string.

// unicodeOrdered has the encodings in which the collation "C" orders strings as it does here.
var unicodeOrdered = []string{"UTF8", "LATIN1", "SQL_ASCII"}

// dependsOnEncoding reports whether the server would do more with a string than compare, join or copy it.
func dependsOnEncoding(e *expr.Expr) bool {
	if e.Fixed() {
		return false
	}
	takesString := slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return collatable(arg.Type) })
	switch f := e.Func; {
	case !takesString:
	case e.Op == expr.Fit || e.Type.Is(types.Name) && e.Op == expr.Call:
		return true
	case f != nil && f.Compare == 0 && f.Op != "||" && (f.Cast == builtin.NotACast || !collatable(e.Type)):
		return true
	}
	return slices.ContainsFunc(e.Args, dependsOnEncoding)
}

// isUTF8 connects to a server the first time that it is asked. One that cannot be reached is
// presumed to be in UTF8, as nearly all are, and checkEncoding has the last word.
func (p planner) isUTF8(server *catalog.Server) bool {
	t, err := p.findTarget(p.statement, server)
	if err != nil {
		return true
	}
	pool := p.poolFor(t)
	if pool.encoding.Load() == nil {
		if c, err := pool.take(p.ctx, true); err == nil {
			pool.put(c)
		}
	}
	encoding := pool.encoding.Load()
	return encoding == nil || *encoding == "UTF8"
}

func (c *conn) encoding() string { return c.pg.ParameterStatus("server_encoding") }

// checkEncoding refuses a query that the server would answer in another way than we do.
func (c *conn) checkEncoding(q *query) error {
	if encoding := c.encoding(); encoding != "UTF8" && (q.needsUTF8 || q.collates && !slices.Contains(unicodeOrdered, encoding)) {
		return pgerr.Unsupported(`computing with strings on server "%s", whose encoding is %s,`, c.pool.name, encoding)
	}
	return nil
}
