package wire

import "github.com/jackc/pgproto3/v2"

func (c *conn) functionCall(body []byte) error {
	f := fields{rest: body}
	function := f.oid()
	formats := appendList(&f, nil, f.format)
	args := appendList(&f, nil, f.value)
	resultFormat := f.format()
	if err := f.end(); err != nil {
		return err
	}
	result, err := c.session.FunctionCall(function, formats, args, resultFormat)
	if err != nil {
		return err
	}
	return c.out.send(&pgproto3.FunctionCallResponse{Result: result})
}
