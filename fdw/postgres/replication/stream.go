package replication

import (
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/jackc/pglogrepl"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
)

type stream struct {
	*link
	ctx           context.Context
	tables        map[uint32]*fdw.PublishedTable
	inTransaction bool
	deadline      time.Time
	confirmed     fdw.LSN
}

func (l *link) Follow(ctx context.Context, feed fdw.Feed) (fdw.Stream, error) {
	names := make([]string, len(feed.Publications))
	for i, name := range feed.Publications {
		names[i] = quote.QuoteIdent(name)
	}
	// The grammar of these commands has no escapes but the doubled quote.
	options := []string{"proto_version '1'", "publication_names '" + strings.ReplaceAll(strings.Join(names, ","), "'", "''") + "'"}
	if feed.Markers {
		options = append(options, "messages 'true'")
	}
	if feed.OwnChangesOnly {
		options = append(options, "origin 'none'")
	}
	err := pglogrepl.StartReplication(ctx, l.pg, quote.QuoteIdent(feed.Slot), pglogrepl.LSN(feed.From), pglogrepl.StartReplicationOptions{
		Mode: pglogrepl.LogicalReplication, PluginArgs: options,
	})
	if err != nil {
		return nil, l.explain(ctx, err)
	}
	socket := l.pg.Conn()
	context.AfterFunc(ctx, func() { _ = socket.Close() }) // cheaper than a watch for each message
	return &stream{link: l, ctx: ctx, tables: map[uint32]*fdw.PublishedTable{}}, nil
}

var errProtocol = errors.New("its stream of changes cannot be read")

func (s *stream) Next(deadline time.Time) (event fdw.Event, err error) {
	if !deadline.Equal(s.deadline) {
		s.deadline, err = deadline, s.pg.Conn().SetReadDeadline(deadline)
	}
	for err == nil && event.Kind == fdw.Idle {
		var message pgproto3.BackendMessage
		if message, err = s.pg.ReceiveMessage(context.Background()); pgconn.Timeout(err) && !s.pg.IsClosed() {
			return event, nil
		}
		switch m := message.(type) {
		case *pgproto3.CopyData:
			// The library trusts the lengths in a message.
			err = pgerr.Contain(func() (err error) { event, err = s.read(m.Data); return err })
		case *pgproto3.ErrorResponse:
			err = pgconn.ErrorResponseToPgError(m)
		case *pgproto3.CopyDone, *pgproto3.CommandComplete:
			err = io.EOF
		}
	}
	return event, s.explain(s.ctx, err)
}

// read returns an Idle event for a message that its caller need not hear of.
func (s *stream) read(data []byte) (fdw.Event, error) {
	if data[0] == pglogrepl.PrimaryKeepaliveMessageByteID {
		alive, err := pglogrepl.ParsePrimaryKeepaliveMessage(data[1:])
		if err == nil && alive.ReplyRequested {
			err = s.Confirm(s.confirmed)
		}
		if err != nil || s.inTransaction {
			return fdw.Event{}, err
		}
		return fdw.Event{Kind: fdw.Progress, Position: fdw.LSN(alive.ServerWALEnd), Sent: alive.ServerTime}, nil
	} else if data[0] != pglogrepl.XLogDataByteID {
		return fdw.Event{}, errProtocol
	}
	record, err := pglogrepl.ParseXLogData(data[1:])
	if err != nil {
		return fdw.Event{}, err
	}
	message, err := pglogrepl.Parse(record.WALData)
	if err != nil {
		return fdw.Event{}, err
	}
	event, err := s.decode(message)
	event.Sent = record.ServerTime
	return event, err
}

func (s *stream) decode(message pglogrepl.Message) (fdw.Event, error) {
	switch m := message.(type) {
	case *pglogrepl.BeginMessage:
		s.inTransaction = true
		return fdw.Event{Kind: fdw.Begin, Position: fdw.LSN(m.FinalLSN), Committed: m.CommitTime}, nil
	case *pglogrepl.CommitMessage:
		s.inTransaction = false
		return fdw.Event{Kind: fdw.Commit, Position: fdw.LSN(m.TransactionEndLSN), Committed: m.CommitTime}, nil
	case *pglogrepl.RelationMessage:
		s.tables[m.RelationID] = newTable(m)
	case *pglogrepl.InsertMessage:
		return s.change(fdw.Insert, m.RelationID, nil, m.Tuple)
	case *pglogrepl.UpdateMessage:
		return s.change(fdw.Update, m.RelationID, m.OldTuple, m.NewTuple)
	case *pglogrepl.DeleteMessage:
		return s.change(fdw.Delete, m.RelationID, m.OldTuple, nil)
	case *pglogrepl.TruncateMessage:
		event := fdw.Event{Kind: fdw.Truncate, RestartsIdentity: m.Option&pglogrepl.TruncateOptionRestartIdentity != 0}
		for _, id := range m.RelationIDs {
			if s.tables[id] == nil {
				return event, errProtocol
			}
			event.Tables = append(event.Tables, s.tables[id])
		}
		return event, nil
	case *pglogrepl.LogicalDecodingMessage:
		return fdw.Event{Kind: fdw.Marker, Text: string(m.Content)}, nil
	}
	return fdw.Event{}, nil
}

func newTable(m *pglogrepl.RelationMessage) *fdw.PublishedTable {
	const identifies = 1
	table := &fdw.PublishedTable{OID: m.RelationID, Schema: m.Namespace, Name: m.RelationName, Full: m.ReplicaIdentity == 'f'}
	for i, column := range m.Columns {
		if table.Columns = append(table.Columns, column.Name); column.Flags&identifies != 0 {
			table.Identifying = append(table.Identifying, i)
		}
	}
	return table
}

func (s *stream) change(kind fdw.EventKind, id uint32, before, after *pglogrepl.TupleData) (fdw.Event, error) {
	event := fdw.Event{Kind: kind, Table: s.tables[id], Old: newRow(before), New: newRow(after)}
	if event.Table == nil || before != nil && len(event.Old) != len(event.Table.Columns) || after != nil && len(event.New) != len(event.Table.Columns) {
		return event, errProtocol
	}
	for i := 0; i < len(event.New) && before != nil; i++ {
		if event.New[i].Unchanged && event.Old[i].Text != nil {
			event.New[i] = event.Old[i]
		}
	}
	return event, nil
}

func newRow(tuple *pglogrepl.TupleData) fdw.Row {
	if tuple == nil {
		return nil
	}
	row := make(fdw.Row, len(tuple.Columns))
	for i, column := range tuple.Columns {
		row[i] = fdw.Datum{Text: column.Data, Unchanged: column.DataType == pglogrepl.TupleDataTypeToast}
	}
	return row
}

func (s *stream) Confirm(position fdw.LSN) error {
	s.confirmed = position
	return s.explain(s.ctx, pglogrepl.SendStandbyStatusUpdate(s.ctx, s.pg, pglogrepl.StandbyStatusUpdate{WALWritePosition: pglogrepl.LSN(position)}))
}
