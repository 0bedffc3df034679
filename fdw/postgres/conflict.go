package postgres

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// maxAskingBytes bounds a request that is answered with rows. It must fit the socket, since the server stops reading while we do.
const maxAskingBytes = 16 << 10

// wholeRowReader decodes the rows of statements that yield every column, and the row's id.
type wholeRowReader struct {
	decoder
	conn *conn
}

func (w *writer) readerOn(c *conn, remote []remoteType) *wholeRowReader {
	_, formats := w.wholeRow.adapt(remote)
	return &wholeRowReader{decoder{query: w.wholeRow, formats: formats, server: w.server.Name, session: w.session}, c}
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
	err = checkUpdatable(w.server, w.relation, plan.Insert)
	var batch []byte
	for rest := rows.Rows; len(rest) > 0 && err == nil; {
		n := 0
		for batch = batch[:0]; n < min(len(rest), maxPipelined/5); n++ {
			longer := w.appendRow(batch, w.stored, rows.Cols, rest[n])
			if holders != nil {
				longer = w.appendRow(longer, keyed, rows.Cols, rest[n])
			}
			if n > 0 && len(longer) > maxAskingBytes {
				break
			}
			batch = longer
		}
		err = w.write(ctx, func(c *conn, remote []remoteType) (err error) {
			reader, whole, part := w.readerOn(c, remote), w.signatureOf(w.stored, remote), w.signatureOf(keyed, remote)
			for left := batch; len(left) > 0 && err == nil; {
				left, err = w.execute(c, pgproto3.Bind{PreparedStatement: whole.prepare(c, insert, 1)}, whole, left, 1)
				if holders != nil && err == nil {
					left, err = w.execute(c, pgproto3.Bind{PreparedStatement: part.prepare(c, lookup, 1), ResultFormatCodes: reader.formats}, part, left, 1)
				}
			}
			if err == nil {
				refused, err = reader.readProposals(ctx, rest[:n], holders, refused)
			}
			return err
		})
		rest = rest[n:]
	}
	return refused, err
}

// readProposals sends the request for some rows, and adds to refused those that were not inserted.
func (r *wholeRowReader) readProposals(ctx context.Context, rows []int32, holders []*vector.Vector, refused []int32) ([]int32, error) {
	at := -1
	err := r.conn.converse(ctx, func(kind byte, body []byte) error {
		if kind == commandComplete && bytes.HasPrefix(body, []byte("INSERT ")) && at+1 < len(rows) {
			if at++; r.conn.tag == "INSERT 0 0" {
				refused = append(refused, rows[at])
			}
		} else if kind == commandComplete && r.conn.tag == "SELECT 0" && at >= 0 {
			holders[len(holders)-1].SetNull(rows[at])
		} else if at >= 0 && holders != nil {
			return r.read(kind, body, holders, rows[at])
		}
		return nil
	})
	return refused, err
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
