package postgres

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/datetime"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/sql/threshold"
)

// A server has its own edition of the time zones' rules. So it is given work in a zone only once it has shown that it has ours.

// utc is the zone of every connection, until a query needs another.
const utc = "UTC"

// zoneName is what a server is told that a zone is called.
func zoneName(zone *datetime.Zone) string {
	if name := zone.String(); name != "Etc/UTC" {
		return name
	}
	return utc
}

// zoneOf returns the zone of a session, or "" if no server can be given its DateStyle.
func zoneOf(values *settings.Values) string {
	if format := &values.Format.Time; format.Style == datetime.StyleISO {
		return zoneName(format.Zone)
	}
	return ""
}

// sharesTimeFormat reports whether a server can compute with the session's time zone and DateStyle.
// Another zone may stay for the rest of the transaction, which a server that has triggers of its own would notice.
func (p planner) sharesTimeFormat(server *catalog.Server) bool {
	values := p.statement.Settings
	name := zoneOf(values)
	return name == utc || name != "" && server.Cluster != 0 && p.sharesZone(server, values.Format.Time.Zone)
}

func (p planner) sharesZoneNamed(server *catalog.Server, name string) bool {
	zone, known := datetime.LoadZone(name)
	return known && p.sharesZone(server, zone)
}

// sharesZone asks a server the first time. One that cannot answer is taken not to.
func (p planner) sharesZone(server *catalog.Server, zone *datetime.Zone) bool {
	name := zoneName(zone)
	if name == utc {
		return true
	}
	pool, err := p.findPool(p.statement, server)
	if err != nil {
		return false
	}
	if agrees, asked := pool.zones.get(name); asked {
		return agrees
	}
	c, err := pool.take(p.ctx, true)
	if err != nil {
		return false
	}
	defer pool.put(c)
	agrees, err := c.agreesOn(p.ctx, zone)
	if c.stop(); err == nil || pgerr.Is(err, pgerr.InvalidParameterValue) {
		pool.zones.add(name, agrees)
	}
	return agrees
}

// agreesOn compares the server's survey of a zone with ours.
func (c *conn) agreesOn(ctx context.Context, zone *datetime.Zone) (bool, error) {
	var instants, ours []string
	for _, r := range zone.Survey() {
		instants, ours = append(instants, strconv.FormatInt(r.Instant, 10)), append(ours, fmt.Sprint(r.Abbreviation, " ", r.Offset))
	}
	c.command(setZone(zone.String()))
	theirs, err := c.column(ctx, `SELECT pg_catalog.concat(pg_catalog.to_char(t, 'TZ'), ' ', pg_catalog.date_part('timezone', t))
		FROM pg_catalog.unnest('{`+strings.Join(instants, ",")+`}'::pg_catalog.int8[]) s, pg_catalog.to_timestamp(s) t`)
	return err == nil && slices.Equal(ours, theirs), err
}

// setZone spells a command that yields no row, and that unlike SET LOCAL needs no transaction block.
func setZone(name string) string {
	return "SELECT WHERE pg_catalog.set_config('TimeZone', " + quote.QuoteLiteral(name) + ", true) IS NULL"
}

// followZone adds to the request what gives a query the zone that it was planned for.
func (c *conn) followZone(q *query) {
	if q.zone != "" && (q.zone != utc || c.zoned) {
		c.command(setZone(q.zone))
		c.zoned = true
	}
}

// sharedZones has a server's answers.
type sharedZones struct {
	mu     sync.Mutex
	agrees map[string]bool
}

// maxZones is more than the tz database has. A client can make up any number of others.
var maxZones = threshold.Of(1000, 2)

func (z *sharedZones) get(name string) (agrees, asked bool) {
	z.mu.Lock()
	defer z.mu.Unlock()
	agrees, asked = z.agrees[name]
	return agrees, asked
}

func (z *sharedZones) add(name string, agrees bool) {
	z.mu.Lock()
	defer z.mu.Unlock()
	if z.agrees == nil || len(z.agrees) >= maxZones {
		z.agrees = map[string]bool{}
	}
	z.agrees[name] = agrees
}
