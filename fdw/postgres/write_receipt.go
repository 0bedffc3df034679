package postgres

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/fdw/postgres/shippable"
	"github.com/tributarydb/tributary/fdw/postgres/sqlgen"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// A change can fall short in three ways, though its rows are locked. A trigger, a rule or a policy may pass over a row.
// A foreign key or a trigger, acting for an earlier row, may have deleted it. Or they may have updated it, and so changed its ctid.

// receipt compares what a batch was to change with what the server says that it did.
type receipt struct {
	*queue
	rows  int
	names []rowName // unless it inserts
	// changed adds up the statements' tags. missed has the rows whose own UPDATE found none.
	changed, statements int
	missed              []rowName
	// keys has a DataRow message with the partition key of each row that was stored, until they are checked.
	keys []byte
}

func (r *receipt) note(tag string) {
	n := countIn(tag)
	if r.command == plan.Update && n == 0 && r.statements < len(r.names) {
		r.missed = append(r.missed, r.names[r.statements])
	}
	r.changed, r.statements = r.changed+n, r.statements+1
}

// expect has the answer to the request go on a receipt. The caller has the turn, so earlier requests have been answered.
// It returns the receipts that it has dropped, whose counts were right.
func (w *writer) expect(c *conn, r *receipt) (settled []*receipt) {
	w.receipts = slices.DeleteFunc(w.receipts, func(old *receipt) bool {
		if old != r && old.changed >= old.rows {
			settled = append(settled, old)
		}
		return old == r || old.changed >= old.rows
	})
	w.receipts = append(w.receipts, r)
	c.onTag, c.onRow = r.note, func(message []byte) { r.keys = append(r.keys, message...) }
	return settled
}

// returningKey spells the clause that asks for the partition keys of a queue's rows, if it has any.
func (w *writer) returningKey(q *queue) string {
	if q.key == nil {
		return ""
	}
	return " RETURNING " + sqlgen.ColumnList(w.columnsAt(q.key.Positions))
}

// checkKeys fails if the server has stored a row outside its partition's bound. The keys come as text, which suits any remote type.
func (w *writer) checkKeys(receipts []*receipt) error {
	for _, r := range receipts {
		if len(r.keys) == 0 {
			continue
		}
		d := decoder{query: &query{tables: w.wholeRow.tables, columns: w.wholeRow.columns}, server: w.server.Name}
		cols, keys := make([]*vector.Vector, len(w.relation.Columns)), vector.NewBatch(expr.Kinds(w.keyVars(r.key)))
		for i, position := range r.key.Positions {
			d.query.outputs, d.formats = append(d.query.outputs, w.wholeRow.outputs[position]), append(d.formats, textFormat)
			cols[position] = keys.Cols[i]
		}
		for rest := r.keys; len(rest) > 0; {
			n := 0
			for ahead := rest; len(ahead) > 0 && n < w.statement.Settings.BatchSize; n++ {
				ahead = ahead[messageSize(ahead):]
			}
			keys.Reset(n)
			for row := range int32(n) {
				if err := d.decodeRow(keys.Cols, row, rest[headerSize:messageSize(rest)]); err != nil {
					return err
				}
				rest = rest[messageSize(rest):]
			}
			if err := r.key.Check(cols, keys.Rows); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *writer) keyVars(key *fdw.PartitionKey) (vars []expr.Var) {
	for _, position := range key.Positions {
		vars = append(vars, w.relation.Vars[position])
	}
	return vars
}

// checkReceipts accounts for the rows that were queued and have not been changed.
func (w *writer) checkReceipts(ctx context.Context) error {
	receipts := w.receipts
	w.receipts = nil
	if err := w.checkKeys(receipts); err != nil {
		return err
	}
	for _, r := range receipts {
		skipped := r.rows - r.changed
		if skipped > 0 && r.command != plan.Insert {
			if r.command == plan.Delete {
				r.missed = r.names
			}
			left, err := w.explainMisses(ctx, r.command, r.moves, r.missed, skipped)
			if err != nil {
				return err
			} else if r.command == plan.Delete { // the others are gone, as was asked
				skipped = len(left)
			}
		}
		if skipped > 0 && r.count == nil {
			return w.errSkipped(r.command)
		} else if skipped > 0 {
			*r.count -= int64(skipped)
		}
	}
	return nil
}

// explainMisses takes rows of which some number were not changed, and returns those that are still as they were.
// It fails if any has been updated meanwhile, or has been deleted when it was to move.
func (w *writer) explainMisses(ctx context.Context, command plan.Command, moves bool, names []rowName, missed int) (map[rowName]bool, error) {
	retouched := fdw.ErrRetouched(choose(command == plan.Delete && !moves, "deleted", "updated"))
	if w.changedByRoutine() {
		return nil, retouched
	}
	newest, err := w.findRows(ctx, " WHERE tableoid = $1 AND ctid = ANY (ARRAY(SELECT currtid2($1::regclass::text, place) FROM unnest($2) place))", names)
	if err != nil {
		return nil, err
	}
	unchanged := 0
	for _, name := range names {
		if newest[name] {
			unchanged++
		}
	}
	if unchanged < len(newest) || moves && unchanged < missed {
		return nil, pgerr.From(retouched).WithWhere(`foreign server "%s"`, w.server.Name)
	}
	return newest, nil
}

// changedByRoutine reports whether a routine that the statement called has written the table.
func (w *writer) changedByRoutine() bool {
	return w.session.writtenSince(w.statement.Command+1, w.table.Qualified)
}

func (w *writer) errSkipped(command plan.Command) error {
	return pgerr.New(pgerr.TriggeredDataChangeViolation, `server "%s" passed over a row in this %s of foreign table "%s"`, w.server.Name, command, w.relation.Name).
		WithDetail("The statement has already returned the row, moved it or fired a trigger for it.").
		WithHint("Look at the triggers, rules, policies and foreign keys of %s there.", w.table.Qualified)
}

// interventionQuery finds a table, or one below it, that is not plain, or has rules, policies or a trigger before each row.
var interventionQuery = interventionsBy(triggerBeforeRow)

// Bits of pg_trigger.tgtype.
const (
	triggerBeforeRow = 3
	triggerOnInsert  = 4
)

// interventionsBy spells interventionQuery for the triggers that have all of some bits.
func interventionsBy(bits int) string {
	return fmt.Sprintf(`WITH RECURSIVE tree (oid) AS (
		SELECT to_regclass($1)::oid UNION SELECT inhrelid FROM pg_inherits JOIN tree ON inhparent = tree.oid)
	SELECT '' FROM pg_class c WHERE oid = ANY (ARRAY(SELECT oid FROM tree)) AND (relkind NOT IN ('r', 'p') OR relhasrules OR relrowsecurity
		OR EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND tgtype & %d = %[1]d)) LIMIT 1`, bits)
}

// Intervenes implements fdw.Writer. A column of another type intervenes too, as it may round or pad a value.
func (w *writer) Intervenes(ctx context.Context) (bool, error) {
	if w.intervenes != nil {
		return *w.intervenes, nil
	}
	found := false
	w.session.enterLevel(w.statement.Command)
	err := w.session.perform(ctx, w.probed(ctx, func(c *conn, remote []remoteType) error {
		for i, column := range w.wholeRow.columns {
			local := column.Local.Base()
			found = found || shippable.Type(local) && (!remote[i].sendsBinary(local) || remote[i].mayRound(local))
		}
		s := signature{oids: []uint32{uint32(types.Text.OID)}}
		c.out.SendBind(&pgproto3.Bind{PreparedStatement: s.prepare(c, interventionQuery, 1), Parameters: [][]byte{[]byte(w.table.Qualified)}})
		c.out.SendExecute(&pgproto3.Execute{})
		return c.converse(ctx, func(kind byte, _ []byte) error {
			found = found || kind == dataRow
			return nil
		})
	}))
	w.intervenes = &found
	return found, err
}

// mayRound reports whether a remote column has a length or a precision other than ours.
func (r remoteType) mayRound(local types.Type) bool {
	return r.mod != types.NoMod && r.mod != local.Base().Mod
}

// countIn returns the count in a command's tag, or 0 if it has none.
func countIn(tag string) int {
	n, _ := strconv.Atoi(tag[strings.LastIndexByte(tag, ' ')+1:])
	return n
}
