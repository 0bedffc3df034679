package postgres

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tributarydb/tributary/fdw/postgres/shippable"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
)

// What a query needs of its server is checked twice. While it is planned, work that the server cannot do stays here.
// When it runs, the server may have been replaced, and the query then fails rather than give another answer.

// traits is what a server says of itself to each new connection.
type traits struct {
	encoding string
	version  int  // the major one
	unicode  bool // it has the collation "C.utf8"
}

func (c *conn) readTraits(unicode bool) {
	text := c.pg.ParameterStatus("server_version")
	rest := strings.TrimLeft(text, "0123456789")
	major, _ := strconv.Atoi(text[:len(text)-len(rest)])
	c.has = traits{c.pg.ParameterStatus("server_encoding"), major, unicode}
}

// presumed are the traits of a server that cannot be reached: the oldest that can be a shard, in the encoding that nearly all have.
var presumed = traits{encoding: "UTF8", version: 13}

// unicodeOrdered has the encodings in which the collation "C" orders strings as it does here.
var unicodeOrdered = []string{"UTF8", "LATIN1", "SQL_ASCII"}

// meets reports whether a server has what a query needs.
func (p planner) meets(server *catalog.Server, needs shippable.Needs) bool {
	if needs.TimeFormat && !p.sharesTimeFormat(server) || slices.ContainsFunc(needs.Zones, func(name string) bool { return !p.sharesZoneNamed(server, name) }) {
		return false
	} else if needs.Enums != nil && (server.Cluster == 0 || !needs.HasEnums(p.statement.Catalog)) {
		return false
	} else if !needs.UTF8 && !needs.Unicode && needs.Version <= presumed.version {
		return true
	}
	has := p.traitsOf(server)
	return has.version >= needs.Version && (!needs.UTF8 || has.encoding == "UTF8") && (!needs.Unicode || has.unicode)
}

// traitsOf connects to a server the first time that it is asked.
func (p planner) traitsOf(server *catalog.Server) traits {
	pool, err := p.findPool(p.statement, server)
	if err != nil {
		return presumed
	}
	if pool.traits.Load() == nil {
		if c, err := pool.take(p.ctx, true); err == nil {
			pool.put(c)
		}
	}
	if known := pool.traits.Load(); known != nil {
		return *known
	}
	return presumed
}

// checkTraits refuses a query that the server would answer in another way than we do.
func (c *conn) checkTraits(q *query) error {
	switch has := c.has; {
	case has.encoding != "UTF8" && (q.needs.UTF8 || q.collates && !slices.Contains(unicodeOrdered, has.encoding)):
		return pgerr.Unsupported(`computing with strings on server "%s", whose encoding is %s,`, c.pool.Name, has.encoding)
	case q.needs.Unicode && !has.unicode:
		return pgerr.Unsupported(`computing with the cases of letters on server "%s", which lacks the collation "C.utf8",`, c.pool.Name)
	case has.version < q.needs.Version:
		return pgerr.Unsupported(`running a query that was planned for version %d on server "%s", whose version is %d,`,
			q.needs.Version, c.pool.Name, has.version)
	}
	return nil
}
