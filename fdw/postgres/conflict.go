package postgres

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// A request that is answered with rows must fit the socket, since the server stops reading while we do.
const (
	maxAskingBytes = 16 << 10
	maxAskingRows  = 100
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
	return "SELECT " + strings.TrimPrefix(columnList(w.wholeRow.columns)+", ", ", ") + rowIDExpression + " FROM " + w.table.qualified
}

// Propose implements fdw.Writer. Each row has an INSERT of its own, whose tag tells what became of it.
func (w *writer) Propose(ctx context.Context, key *plan.UniqueKey, rows *vector.Batch, holders []*vector.Vector) (refused []int32, err error) {
	insert, lookup, keyed := w.insertText(1)+" ON CONFLICT ", "", []int(nil)
	if key != nil {
		insert += spellKey(w.relation, key)
	}
	if holders == nil {
		insert += " DO NOTHING"
	} else {
		// This locks the row that has the key. A column of the key would make the lock stronger than need be.
		lookup, keyed = w.lookupText(key)
		other := slices.IndexFunc(w.stored, func(position int) bool { return !slices.Contains(keyed, position) })
		insert += " DO UPDATE SET " + w.wholeRow.columns[w.stored[max(0, other)]].name + " = DEFAULT WHERE false"
	}
	steps := []step{{sql: insert, positions: w.stored}}
	if holders != nil {
		steps = append(steps, step{lookup, keyed, w.wholeRow})
		for _, row := range rows.Rows { // in case none is found
			holders[len(holders)-1].Words[row] = fdw.NoRow
		}
	}
	return w.insertEach(ctx, steps, rows, holders)
}

// InsertReturning implements fdw.Writer.
func (w *writer) InsertReturning(ctx context.Context, rows *vector.Batch, stored []*vector.Vector) (dropped []int32, err error) {
	result := *w.wholeRow // without the id, which a view does not have
	result.outputs = result.outputs[:len(result.columns)]
	return w.insertEach(ctx, []step{{w.insertText(1) + " RETURNING " + columnList(result.columns), w.stored, &result}}, rows, stored)
}

// step is a statement that is run for each row, with some of its columns as parameters.
type step struct {
	sql       string
	positions []int
	result    *query // or nil. Only the last step has one
}

// insertEach runs an INSERT and maybe more for each row, and puts the result at the row's place in out.
// It returns the rows that were not inserted.
func (w *writer) insertEach(ctx context.Context, steps []step, rows *vector.Batch, out []*vector.Vector) (refused []int32, err error) {
	err = checkUpdatable(w.server, w.relation, plan.Insert)
	var batch []byte
	for rest := rows.Rows; len(rest) > 0 && err == nil; {
		var n int
		batch, n = w.askingBatch(batch[:0], steps, rows.Cols, rest)
		err = w.write(ctx, func(c *conn, remote []remoteType) error {
			reader, err := w.request(c, remote, steps, batch)
			if err != nil {
				return err
			}
			done := 0 // statements
			return c.converse(ctx, func(kind byte, body []byte) error {
				if done/len(steps) == n {
					return nil
				}
				row := rest[done/len(steps)]
				if kind != commandComplete {
					return reader.read(kind, body, out, row)
				}
				done++
				if c.tag == "INSERT 0 0" {
					refused = append(refused, row)
				}
				return nil
			})
		})
		rest = rest[n:]
	}
	return refused, err
}

// askingBatch appends the values of each step for the first n rows, as many as fit one request and at least one.
func (w *writer) askingBatch(batch []byte, steps []step, cols []*vector.Vector, rows []int32) (_ []byte, n int) {
	for ; n < min(len(rows), maxAskingRows); n++ {
		longer := batch
		for _, s := range steps {
			longer = w.appendRow(longer, s.positions, cols, rows[n])
		}
		if n > 0 && len(longer) > maxAskingBytes {
			break
		}
		batch = longer
	}
	return batch, n
}

// request adds the steps for each row of a batch to the request, and returns the reader of their results.
func (w *writer) request(c *conn, remote []remoteType, steps []step, batch []byte) (reader *wholeRowReader, err error) {
	reader = w.readerOn(c, cmp.Or(steps[len(steps)-1].result, w.wholeRow), remote)
	binds, signatures := make([]pgproto3.Bind, len(steps)), make([]signature, len(steps))
	for i, s := range steps {
		signatures[i] = w.signatureOf(s.positions, remote)
		binds[i].PreparedStatement = signatures[i].prepare(c, s.sql, 1)
		if s.result != nil {
			binds[i].ResultFormatCodes = reader.formats
		}
	}
	for i := 0; len(batch) > 0 && err == nil; i = (i + 1) % len(steps) {
		batch, err = w.execute(c, binds[i], signatures[i], batch, 1)
	}
	return reader, err
}

// lookupText returns the query for the row with a key, and the positions of the columns that are its parameters.
func (w *writer) lookupText(key *plan.UniqueKey) (sql string, positions []int) {
	name := func(position int) string { return w.wholeRow.columns[position].name }
	parameter := func(position int) string {
		if !slices.Contains(positions, position) {
			positions = append(positions, position)
		}
		return fmt.Sprint("$", slices.Index(positions, position)+1)
	}
	var tests []string
	for _, e := range key.Exprs {
		tests = append(tests, spellOver(w.relation, e, name)+" = "+spellOver(w.relation, e, parameter))
	}
	if key.Predicate != nil {
		tests = append(tests, spellOver(w.relation, key.Predicate, name))
	}
	return w.selectWholeRow() + " WHERE " + strings.Join(tests, " AND "), positions
}
