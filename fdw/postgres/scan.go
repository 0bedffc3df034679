package postgres

import (
	"context"
	"encoding/binary"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// scan decodes the results of one ForeignScan.
type scan struct {
	wrapper *wrapper
	node    *plan.ForeignScan
	query   *query
	args    parameters

	result  *result
	session *session // if the result is read on a pinned connection
	// unread is the tail of buffer: DataRow messages.
	buffer, unread []byte
}

// NewScan implements fdw.Wrapper.
func (w *wrapper) NewScan(node *plan.ForeignScan) fdw.Scan {
	return &scan{wrapper: w, node: node, query: node.Remote.(*query)}
}

// Open implements fdw.Scan.
func (s *scan) Open(ctx context.Context, statement *fdw.Statement, args []vector.Value) error {
	s.Close()
	t, err := s.wrapper.findTarget(statement, s.node.Server)
	if err != nil {
		return err
	}
	s.args.reset()
	for i, arg := range args {
		s.args.add(arg, s.node.Args[i].Type, binaryFormat)
	}
	if s.session, err = s.wrapper.sessionToRead(statement, t, &s.query.table); err != nil {
		return err
	}
	if s.session == nil {
		s.result = newResult(ctx, s.wrapper.poolFor(t), s.query, s.args.values, statement.Settings.WorkMem)
	} else {
		s.result = newResult(ctx, s.session, s.query, s.args.values, statement.Settings.WorkMem)
		s.session.enroll(s.result)
	}
	return nil
}

// Close implements fdw.Scan.
func (s *scan) Close() {
	if s.result == nil {
		return
	}
	s.result.close()
	if s.session != nil {
		s.session.withdraw(s.result)
	}
	s.result, s.session, s.unread = nil, nil, nil
}

// Next implements fdw.Scan.
func (s *scan) Next(out *vector.Batch, limit int) error {
	if len(s.unread) == 0 {
		rows, err := s.result.next(s.buffer)
		if err != nil {
			return err
		}
		s.buffer, s.unread = rows, rows
	}
	n := 0
	for rest := s.unread; n < limit && len(rest) > 0; n++ {
		rest = rest[messageSize(rest):]
	}
	out.Reset(n)
	for row := range int32(n) {
		size := messageSize(s.unread)
		if err := s.decodeRow(out.Cols, row, s.unread[headerSize:size]); err != nil {
			return err
		}
		s.unread = s.unread[size:]
	}
	return nil
}

func (s *scan) decodeRow(cols []*vector.Vector, row int32, body []byte) error {
	formats, outputs := s.result.formats, s.query.outputs
	if len(body) < 2 || int(binary.BigEndian.Uint16(body)) != len(formats) {
		return s.errMalformed()
	}
	body = body[2:]
	for i, col := range cols {
		if len(body) < 4 {
			return s.errMalformed()
		}
		size := int(int32(binary.BigEndian.Uint32(body)))
		if body = body[4:]; size == -1 {
			col.SetNull(row)
			continue
		}
		if size < 0 || size > len(body) {
			return s.errMalformed()
		}
		data, output := body[:size:size], &outputs[i]
		body = body[size:]
		switch integer := formats[i] == binaryFormat && size == output.integerSize; {
		case integer && size == 4:
			col.Words[row] = int64(int32(binary.BigEndian.Uint32(data)))
		case integer && size == 8:
			col.Words[row] = int64(binary.BigEndian.Uint64(data))
		default:
			value, err := parse(data, output.local, formats[i])
			if err != nil {
				return s.errConversion(err, i)
			}
			col.Set(row, value)
		}
	}
	return nil
}

func parse(data []byte, t types.Type, format int16) (vector.Value, error) {
	if format == binaryFormat {
		return t.ParseBinary(data)
	}
	if err := types.CheckEncoding(data); err != nil {
		return vector.Null, err
	}
	return t.ParseText(data, remoteFormat)
}

func (s *scan) errMalformed() error {
	return pgerr.New(pgerr.ProtocolViolation, `server "%s" sent a malformed row`, s.node.Server.Name)
}

func (s *scan) errConversion(err error, position int) error {
	table := &s.query.table
	if column := s.query.outputs[position].column; column >= 0 {
		return pgerr.From(err).WithWhere(`column "%s" of foreign table "%s"`, table.columns[column].localName, table.localName)
	}
	return pgerr.From(err).WithWhere(`expression %d computed from foreign table "%s"`, position+1, table.localName)
}
