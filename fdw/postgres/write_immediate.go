package postgres

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/fdw/postgres/sqlgen"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/vector"
)

// A request that is answered with rows must fit the socket, since the server stops reading while we do.
var (
	maxAskingBytes = threshold.Of(16<<10, 100)
	maxAskingRows  = threshold.Of(100, 2)
)

// wholeRowReader decodes the rows of statements that yield every column, and maybe the row's id.
type wholeRowReader struct {
	decoder
	conn *conn
}

func (w *writer) readerOn(c *conn, q *query, remote []remoteType) *wholeRowReader {
	_, formats := q.adapt(remote)
	return &wholeRowReader{decoder{query: q, formats: formats, server: w.server.Name, session: w.session}, c}
}

// read takes any message, and puts a DataRow in the given place.
func (r *wholeRowReader) read(kind byte, body []byte, cols []*vector.Vector, row int32) error {
	switch kind {
	case rowDescription:
		sent, err := r.conn.decodeDescription(body, len(r.formats))
		if err != nil {
			return err
		}
		return r.conn.checkTypes(r.query, r.formats, sent)
	case dataRow:
		return r.decodeRow(cols, row, body)
	}
	return nil
}

func (w *writer) selectWholeRow() string {
	return "SELECT " + strings.TrimPrefix(sqlgen.ColumnList(w.wholeRow.columns)+", ", ", ") + sqlgen.RowIDExpression + " FROM " + w.table.Qualified
}

// Apply implements fdw.Writer.
func (w *writer) Apply(ctx context.Context, change fdw.Change, stored []*vector.Vector) (skipped []int32, err error) {
	positions := w.positionsOf(change)
	skipped, err = w.changeEach(ctx, change, []step{{sql: w.changeText(change.Command, positions), positions: positions}}, stored)
	switch {
	case err != nil || skipped == nil:
		return nil, err
	case change.Command == plan.Insert && change.Moves: // the row has left its old partition
		return nil, w.errSkipped(plan.Insert)
	case change.Command == plan.Insert:
		return skipped, nil
	}
	names := make([]rowName, len(skipped))
	for k, row := range skipped {
		names[k] = w.session.rowIDs.name(change.IDs.Words[row])
	}
	left, err := w.explainMisses(ctx, change.Command, change.Moves, names, len(names))
	return slices.DeleteFunc(skipped, func(row int32) bool { // one that is gone counts as deleted
		return change.Command == plan.Delete && !left[w.session.rowIDs.name(change.IDs.Words[row])]
	}), err
}

// step is a statement that is run for each row. Its parameters are some of the row's columns, and then its id if it has one.
type step struct {
	sql       string
	positions []int
	result    *query // or nil
}

// changeEach runs a change, and maybe a lookup, for each row. It returns the rows that were not changed. Unless out is
// empty, it puts at each row's place what the change made of it, or else what the lookup found, and then the lookup's id.
func (w *writer) changeEach(ctx context.Context, change fdw.Change, steps []step, out []*vector.Vector) (skipped []int32, err error) {
	width := min(len(out), len(w.wholeRow.columns))
	if width > 0 {
		steps[0].result = new(*w.wholeRow)
		steps[0].result.outputs = w.wholeRow.outputs[:width] // a view has no id
		steps[0].sql += " RETURNING " + sqlgen.ColumnList(w.wholeRow.columns)
	}
	var idOnly []*vector.Vector
	if len(steps) > 1 {
		unwanted := vector.NewBatch(expr.Kinds(w.relation.Vars))
		unwanted.Reset(vector.Extent(change.Rows.Rows))
		idOnly = append(unwanted.Cols, out[width])
	}
	err = checkUpdatable(w.server, w.relation, change.Command)
	var batch []byte
	for rest := change.Rows.Rows; len(rest) > 0 && err == nil; {
		var n int
		batch, n = w.askingBatch(batch[:0], steps, change, rest)
		err = w.write(ctx, func(c *conn, remote []remoteType) error {
			readers, err := w.request(c, remote, steps, change.IDs != nil, batch)
			if err != nil {
				return err
			}
			done, changed := 0, false // statements
			return c.converse(ctx, func(kind byte, body []byte) error {
				k, isLookup := done/len(steps), done%len(steps) > 0
				switch {
				case k == n:
				case kind == commandComplete && isLookup:
					done++
				case kind == commandComplete:
					if changed = !strings.HasSuffix(c.tag, " 0"); !changed {
						skipped = append(skipped, rest[k])
					}
					done++
				case !isLookup:
					return readers[0].read(kind, body, out[:width], rest[k])
				case changed:
					return readers[1].read(kind, body, idOnly, rest[k])
				default:
					return readers[1].read(kind, body, out, rest[k])
				}
				return nil
			})
		})
		rest = rest[n:]
	}
	return skipped, err
}

// askingBatch appends the values of each step for the first n rows, as many as fit one request and at least one.
func (w *writer) askingBatch(batch []byte, steps []step, change fdw.Change, rows []int32) (_ []byte, n int) {
	for ; n < min(len(rows), maxAskingRows); n++ {
		longer := batch
		for _, s := range steps {
			longer = w.appendRowID(w.appendRow(longer, s.positions, change.Rows.Cols, rows[n]), change.IDs, rows[n])
		}
		if n > 0 && len(longer) > maxAskingBytes {
			break
		}
		batch = longer
	}
	return batch, n
}

// request adds the steps for each row of a batch to the request, and returns the reader of each step's result.
func (w *writer) request(c *conn, remote []remoteType, steps []step, byID bool, batch []byte) (readers []*wholeRowReader, err error) {
	binds, signatures := make([]pgproto3.Bind, len(steps)), make([]signature, len(steps))
	for i, s := range steps {
		if signatures[i] = w.signatureOf(s.positions, remote); byID {
			signatures[i] = signatures[i].withRowID()
		}
		binds[i].PreparedStatement = signatures[i].prepare(c, s.sql, 1)
		if readers = append(readers, w.readerOn(c, cmp.Or(s.result, w.wholeRow), remote)); s.result != nil {
			binds[i].ResultFormatCodes = readers[i].formats
		}
	}
	for i := 0; len(batch) > 0 && err == nil; i = (i + 1) % len(steps) {
		batch, err = w.execute(c, binds[i], signatures[i], batch, 1)
	}
	return readers, err
}
