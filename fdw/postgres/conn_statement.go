package postgres

import (
	"context"
	"strconv"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/tributarydb/tributary/fdw/postgres/shippable"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

var maxPrepared = threshold.Of(256, 3)

const (
	textFormat   int16 = 0
	binaryFormat int16 = 1
)

// remoteFormat matches the settings of every connection.
var remoteFormat = &types.Format{ExtraFloatDigits: 3}

// remoteType is a column's type on the server, which we may not know.
type remoteType struct {
	oid types.OID
	mod int32
	// enum is set for a shard's copy of one of ours. Its OID is not known, and its binary form is its label.
	enum bool
}

// sendsBinary reports whether values of a local type can travel in binary to and from this type.
func (r remoteType) sendsBinary(local types.Type) bool {
	isText := func(oid types.OID) bool { return oid == types.Text.OID || oid == types.Varchar.OID }
	return r.enum || r.oid == local.OID && shippable.Type(local) || isText(r.oid) && isText(local.OID)
}

// statementKey has the types too, since one text may be prepared with several.
type statementKey struct{ sql, parameterTypes string }

type prepared struct {
	name    string       // empty if the server may not have it
	columns []remoteType // once it has been described
}

// statementCache has a connection's prepared statements.
type statementCache struct {
	statements map[statementKey]*prepared
	named      int
	epoch      int64
	// unconfirmed were parsed in the request under way, and may not exist if it fails.
	unconfirmed []statementKey
	unwanted    []string
}

func (s *statementCache) forget(key statementKey) {
	if p := s.statements[key]; p != nil && p.name != "" {
		s.unwanted = append(s.unwanted, p.name)
	}
	delete(s.statements, key)
}

// forgetNames has each statement prepared again when it is next used. The names start over, so that few are left on any process.
func (s *statementCache) forgetNames() {
	for _, p := range s.statements {
		p.name = ""
	}
	s.named, s.unwanted = 0, s.unwanted[:0]
}

// settle updates the cache at the end of a request.
func (c *conn) settle(failure *pgerr.Error) {
	if failure != nil {
		for _, key := range c.unconfirmed {
			c.forget(key)
		}
		if class := failure.Code[:2]; class == "0A" || class == "42" || class == "26" {
			c.pool.epoch.Add(1)
		}
	}
	c.unconfirmed = c.unconfirmed[:0]
}

// tidy drops the statements if they are too many, or if any connection has found that a remote table changed.
// It comes first in a request, where no error can make the server skip it.
func (c *conn) tidy() {
	if epoch := c.pool.epoch.Load(); epoch != c.epoch || len(c.statements) >= maxPrepared {
		c.epoch = epoch
		for key := range c.statements {
			c.forget(key)
		}
	}
	for _, name := range c.unwanted {
		c.out.SendClose(&pgproto3.Close{ObjectType: 'S', Name: name})
	}
	c.unwanted = c.unwanted[:0]
}

// prepare returns a statement, and adds its Parse to the request if it is new.
func (c *conn) prepare(key statementKey, parameterTypes func() []uint32) *prepared {
	p := c.statements[key]
	if p == nil {
		if c.statements == nil {
			c.statements = map[statementKey]*prepared{}
		}
		p = &prepared{}
		c.statements[key] = p
	}
	if p.name == "" {
		c.named++
		p.name = "tributary_" + strconv.Itoa(c.named)
		if c.pooled() {
			c.out.SendClose(&pgproto3.Close{ObjectType: 'S', Name: p.name})
		}
		c.unconfirmed = append(c.unconfirmed, key)
		c.out.SendParse(&pgproto3.Parse{Name: p.name, Query: key.sql, ParameterOIDs: parameterTypes()})
	}
	return p
}

// parameterType is the OID to declare a parameter with. The server infers that of a type which it numbers for itself.
func parameterType(t types.Type) uint32 {
	if t.Base().Created() {
		return 0
	}
	return uint32(t.OID)
}

func noParameters() []uint32 { return nil }

// command adds a statement without parameters to the request.
func (c *conn) command(sql string) {
	c.out.SendParse(&pgproto3.Parse{Query: sql})
	c.out.SendBind(&pgproto3.Bind{})
	c.out.SendExecute(&pgproto3.Execute{})
}

// control starts a request with transaction commands. If one fails the rest is skipped, and the connection is closed.
func (c *conn) control(commands []string) {
	for _, sql := range commands {
		c.command(sql)
	}
	c.controls += len(commands)
	if len(commands) > 0 && !c.onlyBegins {
		// The acknowledgements tell when a cancel request can no longer hit them.
		c.out.Send(&pgproto3.Flush{})
	}
}

// describe returns a query's probe, with its columns' types. The first time takes a round trip.
func (c *conn) describe(ctx context.Context, q *query) (*prepared, error) {
	if q.probe == "" {
		return &q.known, nil
	}
	p := c.prepare(statementKey{sql: q.probe}, noParameters)
	if p.columns != nil {
		return p, nil
	}
	c.out.SendDescribe(&pgproto3.Describe{ObjectType: 'S', Name: p.name})
	if err := c.send(ctx); err != nil {
		return nil, err
	}
	described, err := c.description(ctx, len(q.columns))
	if err == nil {
		p.columns, err = described, c.finish(ctx)
	}
	return p, err
}

// description reads up to the next RowDescription, which must have so many columns.
func (c *conn) description(ctx context.Context, columns int) ([]remoteType, error) {
	for c.busy {
		message, err := c.receive(ctx)
		if err != nil {
			return nil, err
		}
		if message[0] == rowDescription {
			return c.decodeDescription(message[headerSize:], columns)
		} else if message[0] == noData[0] && columns == 0 && c.controls == 0 && &message[0] != &noData[0] {
			return nil, nil
		}
	}
	if err := c.outcome(); err != nil {
		return nil, err
	}
	return nil, c.lose(errMalformed)
}

func (c *conn) decodeDescription(body []byte, columns int) ([]remoteType, error) {
	var m pgproto3.RowDescription
	if m.Decode(body) != nil || len(m.Fields) != columns {
		return nil, c.lose(errMalformed)
	}
	described := make([]remoteType, columns)
	for i, field := range m.Fields {
		described[i] = remoteType{oid: types.OID(field.DataTypeOID), mod: field.TypeModifier}
	}
	return described, nil
}

// parameters collects the values of a Bind in one buffer.
type parameters struct {
	data   []byte
	values [][]byte
}

func (p *parameters) reset() { p.data, p.values = p.data[:0], p.values[:0] }

func (p *parameters) add(v vector.Value, t types.Type, format int16) {
	if p.data == nil {
		p.data = make([]byte, 0, 64) // an empty value must not be nil, which means NULL
	}
	start := len(p.data)
	switch {
	case v.Null:
		p.values = append(p.values, nil)
		return
	case format == binaryFormat:
		p.data = t.AppendBinary(p.data, v)
	default:
		p.data = t.AppendText(p.data, v, remoteFormat)
	}
	p.values = append(p.values, p.data[start:])
}
