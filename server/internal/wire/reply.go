package wire

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jackc/pgproto3/v2"

	"github.com/tributarydb/tributary/exec/engine"
	"github.com/tributarydb/tributary/exec/notify"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// replies holds the frequent messages, so that sending one allocates nothing.
type replies struct {
	ready      pgproto3.ReadyForQuery
	complete   pgproto3.CommandComplete
	columns    pgproto3.RowDescription
	parameters pgproto3.ParameterDescription
	copyData   pgproto3.CopyData
}

// send queues a message. If that fails, so do the next rows and the next read.
func (c *conn) send(message encoder) { _ = c.out.send(message) }

// Notice implements engine.Client.
func (c *conn) Notice(notice *pgerr.Error) { c.send((*pgproto3.NoticeResponse)(errorResponse(notice))) }

// Notify implements engine.Client.
func (c *conn) Notify(messages []notify.Message) {
	for _, m := range messages {
		c.send(&pgproto3.NotificationResponse{PID: uint32(m.Sender), Channel: m.Name, Payload: m.Payload})
	}
	_ = c.out.flush() // the next read fails too
}

// Parameter implements engine.Client.
func (c *conn) Parameter(name, value string) {
	c.send(&pgproto3.ParameterStatus{Name: name, Value: printable(value)})
}

// Describe implements engine.Client.
func (c *conn) Describe(result *engine.Result) {
	reply, n := &c.replies.columns, len(result.Columns)
	reply.Fields = slices.Grow(reply.Fields[:0], n)[:n]
	for i := range result.Columns {
		column, field := &result.Columns[i], &reply.Fields[i]
		*field = pgproto3.FieldDescription{
			Name:                 append(field.Name[:0], column.Name...),
			TableOID:             uint32(column.Table),
			TableAttributeNumber: uint16(column.Column),
			DataTypeOID:          uint32(column.Type.OID),
			DataTypeSize:         column.Type.Size,
			TypeModifier:         column.Type.Mod,
			Format:               int16(formatCode(isBinary(result, i))),
		}
	}
	c.send(reply)
}

func formatCode(binary bool) byte {
	if binary {
		return pgproto3.BinaryFormat
	}
	return pgproto3.TextFormat
}

// Rows implements engine.Client.
func (c *conn) Rows(result *engine.Result, rows *vector.Batch) error {
	if err := c.reserve(engine.EncodedSize(rows)); err != nil {
		return err
	}
	return c.out.sendRows(result, rows)
}

// Complete implements engine.Client.
func (c *conn) Complete(tag string) {
	reply := &c.replies.complete
	reply.CommandTag = append(reply.CommandTag[:0], tag...)
	c.send(reply)
}

// Empty implements engine.Client.
func (c *conn) Empty() { c.send(&pgproto3.EmptyQueryResponse{}) }

// FlushRows implements engine.Client. Other messages alone are not worth a write.
func (c *conn) FlushRows() {
	if c.out.hasRows.Load() {
		c.out.offer()
	}
}

func errorResponse(e *pgerr.Error) *pgproto3.ErrorResponse {
	severity := printable(string(cmp.Or(e.Severity, pgerr.SeverityError)))
	return &pgproto3.ErrorResponse{
		Severity:            severity,
		SeverityUnlocalized: severity,
		Code:                printable(string(e.Code)),
		Message:             printable(e.Message),
		Detail:              printable(e.Detail),
		Hint:                printable(e.Hint),
		Position:            int32(e.Position),
		Where:               printable(e.Where),
		SchemaName:          printable(e.Schema),
		TableName:           printable(e.Table),
		ColumnName:          printable(e.Column),
		DataTypeName:        printable(e.DataType),
		ConstraintName:      printable(e.Constraint),
		Routine:             printable(e.Routine),
	}
}

// printable makes text that may quote a client's bytes safe to send: a NUL would end the field
// and let the rest pass for other fields, and drivers fail on bad UTF-8.
func printable(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")
}
