package postgres

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

const (
	defaultBatchSize = 1000
	maxBatchBytes    = 1 << 20
	// smallBatch is the most rows of an INSERT that is kept prepared though it is not a full batch.
	smallBatch = 10
)

// inserter sends rows as INSERTs of many rows each. The server runs one while the next is gathered.
type inserter struct {
	session   *session
	command   uint32
	table     remoteTable
	probe     string
	positions []int // of table's columns, in the rows given
	batchSize int

	// batch has the binary form of each value, after its length, which is -1 for NULL.
	batch []byte
	rows  int
	// held is set if the statement's scans use the same connection. They must not see its rows, which so wait there until Flush.
	held     *spool
	values   parameters
	fullText string // of the INSERT for a full batch
}

// NewInserter implements fdw.Wrapper.
func (w *wrapper) NewInserter(statement *fdw.Statement, server *catalog.Server, table *plan.Relation) (fdw.Inserter, error) {
	if !enabled("updatable", table.Options, server.Options) {
		return nil, pgerr.New(pgerr.ObjectNotInPrerequisiteState, `foreign table "%s" does not allow inserts`, table.Name)
	}
	t, err := w.findTarget(statement, server)
	if err != nil {
		return nil, err
	}
	in := &inserter{session: w.joinSession(statement, t), command: statement.Command, table: newRemoteTable(table), batchSize: 1}
	for i := range table.Columns {
		if c := &table.Columns[i]; !c.Generated { // the server computes its own
			in.table.columns, in.positions = append(in.table.columns, newRemoteColumn(c)), append(in.positions, i)
		}
	}
	if in.probe = in.table.probe(); in.probe != "" {
		in.batchSize = min(intOption("batch_size", defaultBatchSize, table.Options, server.Options), maxParameters/len(in.positions))
	}
	if !statement.ScansNothing && in.session.serves(statement) {
		in.held = &spool{budget: statement.Settings.WorkMem}
		statement.Txn.OnRollback(in.held.close)
	}
	return in, nil
}

// Insert implements fdw.Inserter.
func (in *inserter) Insert(ctx context.Context, rows *vector.Batch) error {
	for _, row := range rows.Rows {
		for i, position := range in.positions {
			start := len(in.batch)
			in.batch = append(in.batch, 0xff, 0xff, 0xff, 0xff)
			if v := rows.Cols[position].Value(row); !v.Null {
				in.batch = in.table.columns[i].local.AppendBinary(in.batch, v)
				binary.BigEndian.PutUint32(in.batch[start:], uint32(len(in.batch)-start-4))
			}
		}
		if in.rows++; in.rows == in.batchSize || len(in.batch) >= maxBatchBytes {
			if err := in.endBatch(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// endBatch sends or holds the rows gathered so far, with their number at the end.
func (in *inserter) endBatch(ctx context.Context) error {
	batch := binary.BigEndian.AppendUint16(in.batch, uint16(in.rows))
	in.batch, in.rows = batch[:0], 0
	if in.held != nil {
		return in.held.push(batch)
	}
	return in.write(ctx, batch)
}

// Flush implements fdw.Inserter.
func (in *inserter) Flush(ctx context.Context) (err error) {
	if in.rows > 0 {
		err = in.endBatch(ctx)
	}
	if in.held != nil {
		defer in.held.close()
		for batch := in.batch; err == nil && !in.held.empty(); {
			if batch, err = in.held.pop(batch); err == nil {
				err = in.write(ctx, batch)
			}
		}
	}
	if err == nil {
		err = in.session.takeTurn(ctx, nil)
	}
	if err != nil {
		return err
	}
	defer in.session.endTurn()
	return in.session.awaitWrite(ctx)
}

func (in *inserter) write(ctx context.Context, batch []byte) error {
	rows := int(binary.BigEndian.Uint16(batch[len(batch)-2:]))
	return in.session.write(ctx, in.command, in.table.qualified, func(c *conn) error {
		probe, err := c.describe(ctx, in.probe, len(in.positions))
		if err != nil {
			return err
		}
		// Where the types differ, the server infers the parameter's, and reads our text form.
		formats, oids := make([]int16, len(in.positions)), make([]uint32, len(in.positions))
		for i, column := range in.table.columns {
			if probe.columns[i].sendsBinary(column.local) {
				formats[i], oids[i] = binaryFormat, uint32(column.local.OID)
			}
		}
		bind := &pgproto3.Bind{ParameterFormatCodes: []int16{binaryFormat}}
		if slices.Contains(formats, textFormat) {
			bind.ParameterFormatCodes = slices.Repeat(formats, rows)
		}
		parameterTypes := func() []uint32 { return slices.Repeat(oids, rows) }
		if rows <= smallBatch || rows == in.batchSize {
			bind.PreparedStatement = c.prepare(statementKey{in.text(rows), fmt.Sprint(oids)}, parameterTypes).name
		} else {
			c.out.SendParse(&pgproto3.Parse{Query: in.text(rows), ParameterOIDs: parameterTypes()})
		}
		if bind.Parameters, err = in.split(batch[:len(batch)-2], formats); err != nil {
			return c.lose(err)
		}
		c.out.SendBind(bind)
		c.out.SendExecute(&pgproto3.Execute{})
		return c.send(ctx)
	})
}

// split returns a batch's values, each in its column's format.
func (in *inserter) split(batch []byte, formats []int16) ([][]byte, error) {
	in.values.reset()
	for i := 0; len(batch) > 0; i = (i + 1) % len(formats) {
		var data []byte
		size := int32(binary.BigEndian.Uint32(batch))
		if batch = batch[4:]; size >= 0 {
			data, batch = batch[:size:size], batch[size:]
		}
		if data == nil || formats[i] == binaryFormat {
			in.values.values = append(in.values.values, data)
			continue
		}
		t := in.table.columns[i].local
		v, err := t.ParseBinary(data)
		if err != nil {
			return nil, err
		}
		in.values.add(v, t, textFormat)
	}
	return in.values.values, nil
}

func (in *inserter) text(rows int) string {
	switch {
	case len(in.positions) == 0:
		return "INSERT INTO " + in.table.qualified + " DEFAULT VALUES"
	case rows == in.batchSize && in.fullText != "":
		return in.fullText
	}
	text := fmt.Appendf(nil, "INSERT INTO %s (%s) VALUES (", in.table.qualified, in.table.columnList())
	for i := range rows * len(in.positions) {
		if i > 0 {
			text = append(text, choose(i%len(in.positions) == 0, "), (", ", ")...)
		}
		text = strconv.AppendInt(append(text, '$'), int64(i+1), 10)
	}
	sql := string(append(text, ')'))
	if rows == in.batchSize {
		in.fullText = sql
	}
	return sql
}

// isInsertTag does not look at the count: the server's triggers and rules may send rows elsewhere.
func isInsertTag(tag string) bool { return strings.HasPrefix(tag, "INSERT ") }
