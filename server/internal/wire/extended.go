package wire

import (
	"github.com/jackc/pgproto3/v2"

	"github.com/tributarydb/tributary/exec/engine"
	"github.com/tributarydb/tributary/sql/pgerr"
)

// What Describe and Close may name.
const (
	objectStatement = 'S'
	objectPortal    = 'P'
)

func (c *conn) parse(body []byte) error {
	f := fields{rest: body}
	name, text := c.requests.intern(f.text()), f.text()
	paramTypes := appendList(&f, nil, f.oid)
	if err := f.end(); err != nil {
		return err
	}
	if err := c.session.Parse(name, string(text), paramTypes); err != nil {
		return err
	}
	return c.out.send(&pgproto3.ParseComplete{})
}

func (c *conn) bind(body []byte) error {
	f, r := fields{rest: body}, &c.requests
	portal, statement := r.intern(f.text()), r.intern(f.text())
	r.paramFormats = appendList(&f, r.paramFormats[:0], f.format)
	r.params = appendList(&f, r.params[:0], f.value)
	defer clear(r.params) // they would keep a large input buffer alive
	r.resultFormats = appendList(&f, r.resultFormats[:0], f.format)
	if err := f.end(); err != nil {
		return err
	}
	if err := c.session.Bind(portal, statement, r.paramFormats, r.params, r.resultFormats); err != nil {
		return err
	}
	return c.out.send(&pgproto3.BindComplete{})
}

var syncMessage = []byte{msgSync, 0, 0, 0, 4}

func (c *conn) execute(body []byte) error {
	f := fields{rest: body}
	portal, maxRows := c.requests.intern(f.text()), int32(f.number(4))
	if err := f.end(); err != nil {
		return err
	}
	suspended, err := c.session.Execute(portal, max(int(maxRows), 0), c.in.startsWith(syncMessage))
	if err != nil || !suspended {
		return err
	}
	return c.out.send(&pgproto3.PortalSuspended{})
}

// object reads the body of Describe or Close.
func (c *conn) object(message string, body []byte) (kind byte, name string, err error) {
	f := fields{rest: body}
	kind, name = byte(f.number(1)), c.requests.intern(f.text())
	if err = f.end(); err == nil && kind != objectStatement && kind != objectPortal {
		err = c.session.Fail(pgerr.New(pgerr.ProtocolViolation, "invalid %s message subtype %d", message, kind))
	}
	return kind, name, err
}

func (c *conn) describe(body []byte) error {
	kind, name, err := c.object("DESCRIBE", body)
	if err != nil {
		return err
	}
	var result *engine.Result
	if kind == objectPortal {
		result, err = c.session.DescribePortal(name)
	} else {
		result, err = c.describeParameters(name)
	}
	switch {
	case err != nil:
		return err
	case result == nil:
		return c.out.send(&pgproto3.NoData{})
	}
	c.Describe(result)
	return nil
}

func (c *conn) describeParameters(statement string) (*engine.Result, error) {
	params, result, err := c.session.DescribeStatement(statement)
	if err != nil {
		return nil, err
	}
	reply := &c.replies.parameters
	reply.ParameterOIDs = reply.ParameterOIDs[:0]
	for _, t := range params {
		reply.ParameterOIDs = append(reply.ParameterOIDs, uint32(t.OID))
	}
	return result, c.out.send(reply)
}

func (c *conn) closeObject(body []byte) error {
	switch kind, name, err := c.object("CLOSE", body); {
	case err != nil:
		return err
	case kind == objectPortal:
		c.session.ClosePortal(name)
	default:
		c.session.CloseStatement(name)
	}
	return c.out.send(&pgproto3.CloseComplete{})
}
