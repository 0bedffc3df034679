package portals

import (
	"fmt"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/routine"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// NameFor returns name, or if that is empty makes one up.
func (set *Set) NameFor(name string) string {
	for given := name != ""; !given && (name == "" || set.byName[name] != nil); {
		set.unnamed++
		name = fmt.Sprintf("<unnamed portal %d>", set.unnamed)
	}
	return name
}

// AddCursor gives a routine a cursor over a portal.
func (set *Set) AddCursor(name string, p *Portal) routine.Cursor {
	name = set.NameFor(name)
	p.Since = set.session.Txn().Position()
	p.Created = set.session.StatementTime()
	p.Result.Format = set.session.Format()
	set.byName[name] = p
	return &routineCursor{set: set, name: name, portal: p}
}

// routineCursor implements routine.Cursor.
type routineCursor struct {
	set    *Set
	name   string
	portal *Portal
	pins   bool
}

// Cursor finds one for a routine.
func (set *Set) Cursor(name string) (routine.Cursor, error) {
	p, err := set.Get(name, "cursor")
	return &routineCursor{set: set, name: name, portal: p}, err
}

func (c *routineCursor) Name() string           { return c.name }
func (c *routineCursor) Columns() []plan.Output { return c.portal.Result.Columns }
func (c *routineCursor) Pin()                   { c.pins, c.portal.pinned = true, true }

func (c *routineCursor) Fetch(direction pg.FetchDirection, count int64, consume func(*vector.Batch) error) (int64, error) {
	if c.portal.Failed {
		return 0, pgerr.New(pgerr.ObjectNotInPrerequisiteState, `portal "%s" cannot be run`, c.name)
	}
	c.portal.Context = c.set.session.Context()
	return c.portal.fetch(direction, count, consume)
}

func (c *routineCursor) Close() error {
	if c.pins {
		c.portal.pinned = false
	}
	_, err := c.set.CloseCursor(c.name, nil)
	return err
}
