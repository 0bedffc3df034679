package postgres

import (
	"encoding/binary"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// decoder turns a query's DataRow messages into columns.
type decoder struct {
	query   *query
	formats []int16
	server  string
	session *session // if they are read on a pinned connection
}

func (d *decoder) decodeRow(cols []*vector.Vector, row int32, body []byte) error {
	formats, outputs := d.formats, d.query.outputs
	if len(body) < 2 || int(binary.BigEndian.Uint16(body)) != len(formats) {
		return d.errMalformed()
	}
	body = body[2:]
	for i, col := range cols {
		if len(body) < 4 {
			return d.errMalformed()
		}
		size := int(int32(binary.BigEndian.Uint32(body)))
		body = body[4:]
		if size == -1 {
			col.SetNull(row)
			continue
		}
		if size < 0 || size > len(body) {
			return d.errMalformed()
		}
		data, output := body[:size:size], &outputs[i]
		body = body[size:]
		switch integer := formats[i] == binaryFormat && size == output.integerSize; {
		case integer && size == 4:
			col.Words[row] = int64(int32(binary.BigEndian.Uint32(data)))
		case integer && size == 8:
			col.Words[row] = int64(binary.BigEndian.Uint64(data))
		case output.isRowID:
			id, err := d.session.rowIDs.pack(data)
			if err != nil {
				return err
			}
			col.Words[row] = id
		default:
			value, err := parse(data, output.local, formats[i])
			if err == nil && output.hasIntervals {
				err = checkFinite(value, output.local)
			}
			if err != nil {
				return d.errConversion(err, i)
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

func (d *decoder) errMalformed() error {
	return pgerr.New(pgerr.ProtocolViolation, `server "%s" sent a malformed row`, d.server)
}

func (d *decoder) errConversion(err error, position int) error {
	if column := d.query.outputs[position].column; column >= 0 {
		c := &d.query.columns[column]
		return pgerr.From(err).WithWhere(`column "%s" of foreign table "%s"`, c.LocalName, c.LocalTable)
	}
	return pgerr.From(err).WithWhere(`expression %d computed from foreign table "%s"`, position+1, d.query.tables[0].LocalName)
}

// checkTypes refuses a result whose binary columns are not of the types that were probed.
func (c *conn) checkTypes(q *query, formats []int16, sent []remoteType) error {
	for i, output := range q.outputs {
		if formats[i] == binaryFormat && !sent[i].sendsBinary(output.local) {
			return c.errChanged(q)
		}
	}
	return nil
}

func (c *conn) errChanged(q *query) error {
	c.pool.epoch.Add(1)
	return pgerr.New(pgerr.FeatureNotSupported,
		`server "%s" sent other types than expected for foreign table "%s"`, c.pool.Name, q.tables[0].LocalName)
}
