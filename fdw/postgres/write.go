package postgres

import (
	"cmp"
	"context"
	"encoding/binary"
	"math"
	"slices"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/fdw/postgres/option"
	"github.com/tributarydb/tributary/fdw/postgres/spool"
	"github.com/tributarydb/tributary/fdw/postgres/sqlgen"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/vector"
)

const defaultBatchSize = 10000

var (
	maxBatchBytes = threshold.Of(512<<10, 200)
	// maxPipelined bounds the statements of a request, so that their answers fit the socket while we are still writing.
	maxPipelined = threshold.Of(500, 3)
)

// writer makes one statement's changes to a table, in batches. The server runs one while the next is gathered.
type writer struct {
	session   *session
	statement *fdw.Statement
	server    *catalog.Server
	relation  *plan.Relation
	table     sqlgen.Table
	// wholeRow describes a result that has every column and then the row's id.
	wholeRow *query
	// stored has the positions of the columns that are sent. The server computes the generated ones.
	stored []int
	// queues are sent in order: deletes, updates, inserts. So no key is taken before it has been given up.
	queues []*queue
	values parameters
	// copies is nil until it is known whether the table takes binary COPY.
	copies *bool
	// intervenes is nil until the server has been asked.
	intervenes *bool
	// receipts has the batches whose answers have yet to be checked, or that fell short.
	receipts []*receipt
}

// queue gathers the rows of one kind of change.
type queue struct {
	command   plan.Command
	positions []int
	moves     bool
	count     *int64
	key       *fdw.PartitionKey
	// A batch ends at limit rows, or at maxBytes.
	limit, maxBytes int
	// batch is in COPY's binary format: for each row the count of its values, and each value after its length.
	// A row to be updated or deleted ends with its tableoid and ctid.
	batch []byte
	rows  int
	// held has the batches that the statement's scans must not see. It is nil if they can go at once.
	held *spool.Queue
}

// NewWriter implements fdw.Wrapper.
func (w *wrapper) NewWriter(statement *fdw.Statement, relation *plan.Relation) (fdw.Writer, error) {
	server := serverOf(statement, relation)
	p, err := w.findPool(statement, server)
	if err != nil {
		return nil, err
	}
	table := sqlgen.TableOf(relation)
	q := &query{tables: []sqlgen.Table{table}}
	out := &writer{
		session:   w.joinSession(statement, p),
		statement: statement,
		server:    server,
		relation:  relation,
		table:     table,
		wholeRow:  q,
	}
	for i := range relation.Columns {
		c := &relation.Columns[i]
		q.columns, q.outputs = append(q.columns, table.Column(c)), append(q.outputs, newOutput(c.Type, i))
		if !c.Generated {
			out.stored = append(out.stored, i)
		}
	}
	q.outputs, q.probe = append(q.outputs, rowIDOutput), sqlgen.Probe(q.columns, table)
	if table.Shard {
		q.known.columns = shardTypes(q.columns)
		out.intervenes = new(false)
		out.copies = new(!slices.Contains(q.known.columns, remoteType{}))
	}
	return out, nil
}

func serverOf(statement *fdw.Statement, table *plan.Relation) *catalog.Server {
	return catalog.Get[*catalog.Server](statement.Catalog, table.Server)
}

func (w *writer) queueFor(change fdw.Change, count *int64) (*queue, error) {
	command, positions := change.Command, w.positionsOf(change)
	for _, q := range w.queues {
		if q.command == command && slices.Equal(q.positions, positions) && q.moves == change.Moves && q.count == count {
			return q, nil
		}
	}
	q := &queue{command: command, positions: slices.Clone(positions), moves: change.Moves, count: count, key: change.Key}
	q.limit, q.maxBytes = maxPipelined, maxBatchBytes
	if command == plan.Update && q.key != nil && slices.ContainsFunc(w.keyVars(q.key), func(v expr.Var) bool { return v.Type.Size < 0 }) {
		q.limit, q.maxBytes = maxAskingRows, maxAskingBytes // the answers may be of any size
	}
	if command == plan.Delete { // they take one statement
		q.limit = math.MaxUint16
	}
	if command == plan.Insert {
		q.limit = min(option.Int("batch_size", defaultBatchSize, w.relation.Options, w.server.Options), sqlgen.MaxParameters/max(1, len(positions)))
		if len(positions) == 0 {
			q.limit = 1
		}
	}
	if s := w.statement; command != plan.Insert || s.Locks || s.Scans > 0 && w.session.serves(s) {
		q.held = new(spool.New(s.Settings.WorkMem))
		s.Resources = append(s.Resources, q)
	}
	w.queues = append(w.queues, q)
	slices.SortStableFunc(w.queues, func(a, b *queue) int { return cmp.Compare(b.command, a.command) })
	return q, checkUpdatable(w.server, w.relation, command)
}

// Release implements fdw.Resource.
func (q *queue) Release() { q.held.Close() }

// positionsOf lists the columns whose values a change sends.
func (w *writer) positionsOf(change fdw.Change) []int {
	switch {
	case change.Command == plan.Insert:
		return w.stored
	case change.Command == plan.Update && len(change.Positions) == 0: // the row is still written, and the server's triggers fire
		return w.stored[max(0, len(w.stored)-1):]
	}
	return change.Positions
}

// Queue implements fdw.Writer.
func (w *writer) Queue(ctx context.Context, change fdw.Change, count *int64) error {
	q, err := w.queueFor(change, count)
	for i := 0; i < change.Rows.Len() && err == nil; i++ {
		q.batch = w.appendRow(q.batch, q.positions, change.Rows.Cols, change.Rows.Rows[i])
		q.batch = w.appendRowID(q.batch, change.IDs, change.Rows.Rows[i])
		if q.rows++; q.rows == q.limit || len(q.batch) >= q.maxBytes {
			err = w.endBatch(ctx, q)
		}
	}
	return err
}

// appendRowID appends a row's tableoid and ctid, unless ids is nil.
func (w *writer) appendRowID(dst []byte, ids *vector.Vector, row int32) []byte {
	if ids == nil {
		return dst
	}
	table, place := w.session.rowIDs.unpack(ids.Words[row])
	dst = append(binary.BigEndian.AppendUint32(dst, oidSize), table[:]...)
	return append(binary.BigEndian.AppendUint32(dst, tidSize), place[:]...)
}

func (w *writer) appendRow(dst []byte, positions []int, cols []*vector.Vector, row int32) []byte {
	dst = binary.BigEndian.AppendUint16(dst, uint16(len(positions)))
	for _, position := range positions {
		start := len(dst)
		dst = append(dst, 0xff, 0xff, 0xff, 0xff)
		if v := cols[position].Value(row); !v.Null {
			if t := w.relation.Columns[position].Type; w.sendsText(position) {
				dst = t.AppendText(dst, v, remoteFormat)
			} else {
				dst = t.AppendBinary(dst, v)
			}
			binary.BigEndian.PutUint32(dst[start:], uint32(len(dst)-start-4))
		}
	}
	return dst
}

// sendsText reports whether a column's values go into a batch as text, which is then their binary form on the server.
func (w *writer) sendsText(position int) bool {
	return w.table.Shard && sqlgen.StoredAsText(w.relation.Columns[position].Type)
}

// endBatch sends or holds the rows gathered so far, with their number at the end.
func (w *writer) endBatch(ctx context.Context, q *queue) error {
	batch := binary.BigEndian.AppendUint16(q.batch, uint16(q.rows))
	q.batch, q.rows = batch[:0], 0
	if q.held != nil {
		return q.held.Push(batch)
	}
	return w.sendBatch(ctx, q, batch)
}

// Send implements fdw.Writer.
func (w *writer) Send(ctx context.Context) (more bool, err error) {
	for _, q := range w.queues {
		if q.rows > 0 {
			return true, w.endBatch(ctx, q)
		}
		if q.held != nil && !q.held.Empty() {
			batch, err := q.held.Pop(q.batch)
			if err == nil {
				err = w.sendBatch(ctx, q, batch)
			}
			return true, err
		}
	}
	return false, nil
}

// Wait implements fdw.Writer.
func (w *writer) Wait(ctx context.Context) error {
	if len(w.queues) == 0 {
		return nil
	}
	if err := w.session.wait(ctx); err != nil {
		return err
	}
	return w.checkReceipts(ctx)
}

// write runs work as a change to the table, given the types of its columns on the server.
func (w *writer) write(ctx context.Context, work func(c *conn, remote []remoteType) error) error {
	return w.session.write(ctx, w.statement.Command, w.table.Qualified, w.probed(ctx, work))
}

func (w *writer) probed(ctx context.Context, work func(c *conn, remote []remoteType) error) func(*conn) error {
	return func(c *conn) error {
		probe, err := c.describe(ctx, w.wholeRow)
		if err != nil {
			return err
		}
		return work(c, probe.columns)
	}
}

func (w *writer) columnsAt(positions []int) []sqlgen.Column {
	columns := make([]sqlgen.Column, len(positions))
	for i, position := range positions {
		columns[i] = w.wholeRow.columns[position]
	}
	return columns
}
