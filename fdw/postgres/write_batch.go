package postgres

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/fdw/postgres/sqlgen"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/types"
)

var (
	// smallBatch is the most rows of an INSERT that is kept prepared though it is not a full batch.
	smallBatch = threshold.Of(10, 1)
	// copyBatch is the fewest rows that repay asking whether the table takes COPY.
	copyBatch = threshold.Of(100, 3)
)

const (
	copyHeader  = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00"
	copyTrailer = "\xff\xff"
	// COPY passes over rules, and refuses views and row security.
	takesCopyQuery = `SELECT FROM pg_class WHERE oid = to_regclass($1) AND relkind IN ('r', 'p') AND NOT relhasrules AND NOT relrowsecurity`
)

// signature is how the values of a row travel as parameters.
type signature struct {
	local   []types.Type // for those that are columns
	formats []int16
	oids    []uint32
}

// signatureOf sends a value in binary where the types agree. Elsewhere the server infers the parameter's, and reads our text form.
func (w *writer) signatureOf(positions []int, remote []remoteType) (s signature) {
	for _, position := range positions {
		local, format, oid := w.relation.Columns[position].Type, textFormat, uint32(0)
		if w.sendsText(position) {
			local = types.Text
		}
		if remote[position].sendsBinary(local) {
			format, oid = binaryFormat, parameterType(local)
		}
		s.local = append(s.local, local)
		s.formats = append(s.formats, format)
		s.oids = append(s.oids, oid)
	}
	return s
}

func (s signature) withRowID() signature {
	s.formats = append(s.formats, binaryFormat, binaryFormat)
	s.oids = append(s.oids, uint32(types.OIDType.OID), tidOID)
	return s
}

// prepare returns the name of a statement that takes so many rows.
func (s signature) prepare(c *conn, sql string, rows int) string {
	return c.prepare(statementKey{sql, fmt.Sprint(s.oids)}, func() []uint32 { return slices.Repeat(s.oids, rows) }).name
}

// execute adds to the request a statement whose parameters are the first rows of a batch. It returns the others.
func (w *writer) execute(c *conn, bind pgproto3.Bind, s signature, batch []byte, rows int) ([]byte, error) {
	w.values.reset()
	for range rows {
		batch = batch[2:]
		for i, format := range s.formats {
			var data []byte
			size := int32(binary.BigEndian.Uint32(batch))
			batch = batch[4:]
			if size >= 0 {
				data, batch = batch[:size:size], batch[size:]
			}
			if data == nil || format == binaryFormat {
				w.values.values = append(w.values.values, data)
				continue
			}
			v, err := s.local[i].ParseBinary(data)
			if err != nil {
				return nil, c.lose(err)
			}
			w.values.add(v, s.local[i], textFormat)
		}
	}
	bind.ParameterFormatCodes, bind.Parameters = []int16{binaryFormat}, w.values.values
	if slices.Contains(s.formats, textFormat) {
		bind.ParameterFormatCodes = slices.Repeat(s.formats, rows)
	}
	c.out.SendBind(&bind)
	if bind.ResultFormatCodes != nil {
		c.out.SendDescribe(&pgproto3.Describe{ObjectType: 'P'})
	}
	c.out.SendExecute(&pgproto3.Execute{})
	return batch, nil
}

// sendBatch starts the change of a batch's rows, whose number is at its end.
func (w *writer) sendBatch(ctx context.Context, q *queue, batch []byte) error {
	batch, rows := batch[:len(batch)-2], int(binary.BigEndian.Uint16(batch[len(batch)-2:]))
	sent := &receipt{queue: q, rows: rows}
	if q.command != plan.Insert {
		sent.names = namesIn(batch, len(q.positions))
	}
	var settled []*receipt
	err := w.write(ctx, func(c *conn, remote []remoteType) (err error) {
		switch q.command {
		case plan.Insert:
			err = w.insertBatch(ctx, c, q, w.signatureOf(q.positions, remote), batch, rows)
		case plan.Delete: // as one statement, so that the server's foreign keys act only once all are gone
			runForEachTable(c, "DELETE FROM "+w.table.Qualified+whereAnyRow, sent.names)
		default:
			s := w.signatureOf(q.positions, remote).withRowID()
			bind := pgproto3.Bind{PreparedStatement: s.prepare(c, w.changeText(q.command, q.positions)+w.returningKey(q), 1)}
			for rest := batch; len(rest) > 0 && err == nil; {
				rest, err = w.execute(c, bind, s, rest, 1)
			}
		}
		if err != nil {
			return err
		}
		settled = append(settled, w.expect(c, sent)...)
		return c.send(ctx)
	})
	if err != nil {
		return err
	}
	return w.checkKeys(settled)
}

// changeText spells the change of one row.
func (w *writer) changeText(command plan.Command, positions []int) string {
	where := fmt.Sprintf(" WHERE tableoid = $%d AND ctid = $%d", len(positions)+1, len(positions)+2)
	switch command {
	case plan.Insert:
		return w.insertText(1)
	case plan.Delete:
		return "DELETE FROM " + w.table.Qualified + where
	}
	assignments := make([]string, len(positions))
	for i, column := range w.columnsAt(positions) {
		assignments[i] = fmt.Sprintf("%s = $%d", column.Name, i+1)
	}
	return "UPDATE " + w.table.Qualified + " SET " + strings.Join(assignments, ", ") + where
}

func (w *writer) insertBatch(ctx context.Context, c *conn, q *queue, s signature, batch []byte, rows int) error {
	large := rows >= copyBatch || len(batch) >= maxBatchBytes
	if w.copies == nil && large {
		copies, err := w.takesCopy(ctx, c, q.key)
		if err != nil {
			return err
		}
		w.copies = &copies
	}
	var bind pgproto3.Bind
	switch {
	case w.copies != nil && *w.copies && (large || q.limit == math.MaxUint16):
		q.limit = math.MaxUint16 // each COPY costs the server about 2 ms, however few its rows
		c.command(fmt.Sprintf("COPY %s (%s) FROM STDIN (FORMAT binary)", w.table.Qualified, sqlgen.ColumnList(w.columnsAt(w.stored))))
		for _, data := range [][]byte{[]byte(copyHeader), batch, []byte(copyTrailer)} {
			c.out.Send(&pgproto3.CopyData{Data: data})
		}
		c.out.Send(&pgproto3.CopyDone{})
		return nil
	case rows <= smallBatch || rows == q.limit:
		bind.PreparedStatement = s.prepare(c, w.insertText(rows)+w.returningKey(q), rows)
	default:
		c.out.SendParse(&pgproto3.Parse{Query: w.insertText(rows) + w.returningKey(q), ParameterOIDs: slices.Repeat(s.oids, rows)})
	}
	_, err := w.execute(c, bind, s, batch, rows)
	return err
}

// takesCopy asks for the columns' types afresh, since binary COPY would misread others.
// That also locks the table against changing them. COPY returns no rows, so nothing there may be able to alter a partition key.
func (w *writer) takesCopy(ctx context.Context, c *conn, key *fdw.PartitionKey) (takes bool, err error) {
	columns, agree, question := w.columnsAt(w.stored), true, takesCopyQuery
	if key != nil {
		question += " AND NOT EXISTS (" + interventionsBy(triggerBeforeRow|triggerOnInsert) + ")"
	}
	c.out.SendParse(&pgproto3.Parse{Query: sqlgen.Probe(columns, w.table)})
	c.out.SendDescribe(&pgproto3.Describe{ObjectType: 'S'})
	c.command(guardScan)
	c.out.SendParse(&pgproto3.Parse{Query: question})
	c.out.SendBind(&pgproto3.Bind{Parameters: [][]byte{[]byte(w.table.Qualified)}})
	c.out.SendExecute(&pgproto3.Execute{})
	err = c.converse(ctx, func(kind byte, body []byte) error {
		takes = takes || kind == dataRow
		if kind != rowDescription {
			return nil
		}
		remote, err := c.decodeDescription(body, len(columns))
		agree = slices.EqualFunc(remote, columns, func(r remoteType, c sqlgen.Column) bool { return r.sendsBinary(c.Local) })
		for i := 0; i < len(remote) && agree && key != nil; i++ {
			agree = !slices.Contains(key.Positions, w.stored[i]) || !remote[i].mayRound(columns[i].Local)
		}
		return err
	})
	if c.tag == "" || c.busy || c.lost != nil { // it failed before the savepoint
		return false, err
	} else if err != nil { // a server that cannot tell still takes INSERT
		c.control([]string{undoScan})
	}
	c.control([]string{releaseScan})
	return takes && agree && err == nil, nil
}

func (w *writer) insertText(rows int) string {
	if len(w.stored) == 0 {
		return "INSERT INTO " + w.table.Qualified + " DEFAULT VALUES"
	}
	text := fmt.Appendf(nil, "INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE VALUES (", w.table.Qualified, sqlgen.ColumnList(w.columnsAt(w.stored)))
	for i := range rows * len(w.stored) {
		if i > 0 {
			text = append(text, choose(i%len(w.stored) == 0, "), (", ", ")...)
		}
		text = strconv.AppendInt(append(text, '$'), int64(i+1), 10)
	}
	return string(append(text, ')'))
}
