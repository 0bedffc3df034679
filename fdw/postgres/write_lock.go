package postgres

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/fdw/postgres/sqlgen"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

// newestVersion follows a row's versions to the last one that is committed.
const newestVersion = "currtid2($1::regclass::text, $2)"

// Lock implements fdw.Writer. If the row is updated while the lock is awaited, its ctid no longer
// matches. So the request also asks where the row is now, and is repeated until that stays the same.
func (w *writer) Lock(ctx context.Context, id int64, lock *plan.RowLock, out *vector.Batch) error {
	// Higher levels must meet the version that they see, and fail if it is not the newest.
	follows := w.statement.Txn.Isolation == txn.ReadCommitted
	sql := w.selectWholeRow() + " WHERE tableoid = $1 AND ctid = " + choose(follows, "(SELECT "+newestVersion+")", "$2") + sqlgen.LockClause(lock)
	table, place := w.session.rowIDs.unpack(id)
	w.session.enterLevel(w.statement.Command)
	for found, moved := false, true; moved && !found; {
		moved = false
		out.Reset(1)
		err := w.session.perform(ctx, w.probed(ctx, func(c *conn, remote []remoteType) error {
			reader, s := w.readerOn(c, w.wholeRow, remote), signature{}.withRowID()
			run := func(sql string, formats ...int16) {
				c.out.SendBind(&pgproto3.Bind{
					PreparedStatement: s.prepare(c, sql, 1), ParameterFormatCodes: s.formats,
					Parameters: [][]byte{table[:], place[:]}, ResultFormatCodes: formats,
				})
				c.out.SendDescribe(&pgproto3.Describe{ObjectType: 'P'})
				c.out.SendExecute(&pgproto3.Execute{})
			}
			run(sql, reader.formats...)
			if follows {
				run("SELECT "+newestVersion, binaryFormat)
			}
			return c.converse(ctx, func(kind byte, body []byte) error {
				if c.tag == "" {
					found = found || kind == dataRow
					return reader.read(kind, body, out.Cols, 0)
				}
				if kind == dataRow && len(body) > tidSize {
					newest := [tidSize]byte(body[len(body)-tidSize:])
					moved, place = newest != place, newest
				}
				return nil
			})
		}))
		if err != nil {
			return err
		} else if !found {
			out.Reset(0)
		}
	}
	if newest := (rowName{table, place}); out.Len() > 0 && w.session.writtenAfter(w.statement.Command) {
		return w.skipIfChangedHere(ctx, id, newest, out)
	}
	return nil
}

// madeByThisTransaction holds of a visible version whose writer is still in progress. The shifts widen xmin to the nearest 64-bit id.
const madeByThisTransaction = "txid_status(txid_current() + ((xmin::text::bigint - txid_current()) << 32 >> 32)) = 'in progress'"

// skipIfChangedHere empties out if a later command of this transaction has made the newest version of a row, as PostgreSQL's own lock does.
func (w *writer) skipIfChangedHere(ctx context.Context, id int64, newest rowName, out *vector.Batch) error {
	if newest == w.session.rowIDs.name(id) {
		return nil
	}
	own, err := w.findRows(ctx, whereAnyRow+" AND "+madeByThisTransaction, []rowName{newest})
	if len(own) > 0 {
		out.Reset(0)
	}
	return err
}

// LockMatching implements fdw.ShardWriter.
func (w *writer) LockMatching(ctx context.Context, positions []int, cols []*vector.Vector, row int32, lock *plan.RowLock, out *vector.Batch) error {
	var tests []string
	var given []int
	for _, position := range positions {
		column := w.wholeRow.columns[position]
		if cols[position].IsNull(row) {
			tests = append(tests, column.Name+" IS NULL")
			continue
		}
		given = append(given, position)
		test := "%s = $%d::%s"
		if column.Local.Order() == nil { // it has no equality
			test = "%s::text = $%d::%s::text"
		}
		tests = append(tests, fmt.Sprintf(test, column.Name, len(given), sqlgen.ShardType(w.relation.Cluster, column.Local)))
	}
	find := step{w.selectWholeRow() + " WHERE " + strings.Join(tests, " AND ") + sqlgen.LockClause(lock), given, w.wholeRow}
	if err := w.session.awaitCommits(ctx); err != nil {
		return err
	}
	w.session.enterLevel(w.statement.Command)
	out.Reset(1)
	found := false
	err := w.session.perform(ctx, w.probed(ctx, func(c *conn, remote []remoteType) error {
		readers, err := w.request(c, remote, []step{find}, false, w.appendRow(nil, given, cols, row))
		if err != nil {
			return err
		}
		return c.converse(ctx, func(kind byte, body []byte) error {
			found = found || kind == dataRow
			return readers[0].read(kind, body, out.Cols, 0)
		})
	}))
	if !found {
		out.Reset(0)
	}
	return err
}

// LockUnchanged implements fdw.Writer.
func (w *writer) LockUnchanged(ctx context.Context, ids *vector.Vector, rows []int32, lock *plan.RowLock) (outdated []int32, err error) {
	names := make([]rowName, len(rows))
	for k, row := range rows {
		names[k] = w.session.rowIDs.name(ids.Words[row])
	}
	w.session.enterLevel(w.statement.Command)
	locked, err := w.findRows(ctx, whereAnyRow+sqlgen.LockClause(lock), names)
	for k, row := range rows {
		if !locked[names[k]] {
			outdated = append(outdated, row)
		}
	}
	if err == nil && outdated != nil && w.changedByRoutine() {
		err = fdw.ErrRetouched(choose(lock.Strength == plan.ForUpdate, "deleted", "updated"))
	}
	return outdated, err
}
