package portals

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

var errForwardOnly = pgerr.New(pgerr.ObjectNotInPrerequisiteState, "cursor can only scan forward").
	WithHint("Declare it with SCROLL option to enable backward scan.")

// backward passes up to count earlier rows to consume, latest first, and returns how many there were.
func (p *Portal) backward(count int64, consume func(*vector.Batch) error) (fetched int64, err error) {
	if p.first > 0 || p.Retention == keepNone {
		return 0, errForwardOnly
	}
	for ; fetched < count && err == nil; fetched++ {
		if p.position = max(0, p.position-1); p.position == 0 {
			break
		}
		var b *vector.Batch
		if b, err = p.rowsAt(p.position - 1); err == nil {
			b.Rows = b.Rows[:1]
			err = consume(b)
		}
	}
	return fetched, err
}

// move is forward or backward, as the sign of count says.
func (p *Portal) move(count int64, consume func(*vector.Batch) error) (int64, error) {
	if count >= 0 {
		return p.Forward(count, consume)
	}
	return p.backward(-max(count, -All), consume)
}

// jump moves by some rows, and passes only the one that it lands on to consume.
func (p *Portal) jump(by int64, consume func(*vector.Batch) error) (int64, error) {
	step := int64(1)
	if by < 0 {
		step = -1
	} else if by == 0 && (p.position == 0 || p.position > p.read) {
		return 0, nil
	}
	if _, err := p.move(by-step, Discard); err != nil {
		return 0, err
	}
	return p.move(step, consume)
}

func (p *Portal) fetch(direction pg.FetchDirection, count int64, consume func(*vector.Batch) error) (int64, error) {
	switch {
	case direction == pg.FetchDirection_FETCH_ABSOLUTE && count < 0:
		if _, err := p.Forward(All, Discard); err != nil {
			return 0, err
		}
	case direction == pg.FetchDirection_FETCH_ABSOLUTE:
		count -= p.position
	case direction == pg.FetchDirection_FETCH_FORWARD && count != 0:
		return p.move(count, consume)
	case direction == pg.FetchDirection_FETCH_BACKWARD && count != 0:
		return p.move(-count, consume)
	}
	return p.jump(count, consume)
}

// Fetch is FETCH and MOVE. It stores the rows in another portal, and gives that its tag.
func (set *Set) Fetch(stmt *pg.FetchStmt, into *Portal) error {
	cursor, err := set.Get(stmt.Portalname, "cursor")
	if err != nil {
		return err
	}
	if cursor == into || cursor.pulling || cursor.Created == 0 && (cursor.Plan == nil || cursor.Plan.Modifies) {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `portal "%s" cannot be run`, stmt.Portalname)
	}
	command, consume := "FETCH", into.Store
	if stmt.Ismove {
		command, consume = "MOVE", Discard
	}
	cursor.Context = set.session.Context()
	count, err := cursor.fetch(stmt.Direction, stmt.HowMany, consume)
	into.Tag = CommandTag(command, count)
	return err
}

// Place returns where the row of a table that a cursor is on is held: the table, or one below it, and the row's ID.
func (set *Set) Place(name string, table types.OID) (holder, row vector.Value, err error) {
	p, err := set.Get(name, "cursor")
	if err != nil {
		return holder, row, err
	}
	switch i := slices.Index(p.Tables, table); {
	case p.held:
		err = pgerr.New(pgerr.InvalidCursorState, `cursor "%s" is held from a previous transaction`, name)
	case i < 0 || slices.Contains(p.Tables[i+1:], table):
		err = pgerr.New(pgerr.InvalidCursorState,
			`cursor "%s" is not a simply updatable scan of table "%s"`, name, set.session.Names().Object(table).Head().Name)
	case p.position <= p.first || p.position > p.read:
		err = pgerr.New(pgerr.InvalidCursorState, `cursor "%s" is not positioned on a row`, name)
	default:
		b, err := p.storedFrom(p.position - 1)
		if err != nil {
			return holder, row, err
		}
		place := b.Cols[len(p.Result.Columns)+2*i:]
		holder, row = place[0].Value(b.Rows[0]), place[1].Value(b.Rows[0])
	}
	return holder, row, err
}
