package wire

import (
	"cmp"
	"encoding/binary"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgproto3/v2"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// The codes that stand in a start-up packet in place of a protocol version.
const (
	codeCancel = 1234<<16 | 5678
	codeSSL    = 1234<<16 | 5679
	codeGSS    = 1234<<16 | 5680
)

const startUpTimeout = time.Minute

var errStartUpTimeout = fatal(pgerr.QueryCanceled, "canceling authentication due to timeout")

// startUp takes a connection as far as its first ReadyForQuery.
func (c *conn) startUp() error {
	c.expectWithin(startUpTimeout, errStartUpTimeout)
	answered := map[uint32]bool{}
	if first, err := c.in.peek(); err != nil {
		return err
	} else if first == tlsHandshake && c.server.tls != nil {
		// The protocol's name shows that the client did not mean to reach some other service.
		if c.startTLS() != nil || c.out.cipher.tls.ConnectionState().NegotiatedProtocol != protocolName {
			return errFinished
		}
		answered[codeSSL] = true
	}
	for {
		packet, err := c.receivePacket()
		if err != nil {
			return err
		}
		switch code := binary.BigEndian.Uint32(packet); {
		case code == codeSSL && !answered[code] && c.server.tls != nil:
			answered[code] = true
			c.send(rawReply("S"))
			if err := c.startTLS(); err != nil {
				return err
			}
		case (code == codeSSL || code == codeGSS) && !answered[code]:
			answered[code] = true
			c.send(rawReply("N"))
		case code == codeCancel:
			var request pgproto3.CancelRequest
			if decode(&request, packet) == nil {
				c.server.engine.Cancel(request.ProcessID, request.SecretKey)
			}
			return errFinished
		case code>>16 == pgproto3.ProtocolVersionNumber>>16:
			return c.connect(code, packet[4:])
		default:
			return fatal(pgerr.FeatureNotSupported,
				"unsupported frontend protocol %d.%d: server supports 3.0 to 3.0", code>>16, code&0xFFFF)
		}
	}
}

func (c *conn) receivePacket() ([]byte, error) {
	header, err := c.in.Next(4)
	if err != nil {
		return nil, err
	}
	length := binary.BigEndian.Uint32(header)
	if length < 8 || length > smallMessageSize {
		return nil, fatal(pgerr.ProtocolViolation, "invalid length of startup packet")
	}
	return c.in.Next(int(length) - 4)
}

func (c *conn) connect(version uint32, body []byte) error {
	f, params, extensions := fields{rest: body}, map[string]string{}, map[string]string{}
	for name := string(f.text()); name != ""; name = string(f.text()) {
		if strings.HasPrefix(name, "_pq_.") {
			extensions[name] = string(f.text())
		} else {
			params[name] = string(f.text())
		}
	}
	if f.end() != nil {
		return fatal(pgerr.ProtocolViolation, "invalid startup packet layout: expected terminator as last byte")
	}
	if version != pgproto3.ProtocolVersionNumber || len(extensions) > 0 {
		c.send(negotiateProtocolVersion(slices.Sorted(maps.Keys(extensions))))
	}
	if params["user"] == "" {
		return fatal(pgerr.InvalidAuthorizationSpecification, "no PostgreSQL user name specified in startup packet")
	}
	c.describeLink()
	if err := c.authenticate(params["user"], cmp.Or(params["database"], params["user"])); err != nil {
		return err
	}
	c.stopExpecting()
	c.send(&pgproto3.AuthenticationOk{})
	session, err := c.server.engine.Connect(params, c)
	if err != nil {
		return err
	}
	c.session = session
	c.interruptible.Store(session) // an earlier Hangup is seen before the first message
	pid, secret := session.Key()
	c.send(&pgproto3.BackendKeyData{ProcessID: pid, SecretKey: secret})
	c.ready()
	return nil
}

// negotiateProtocolVersion offers version 3.0, without the given extensions.
func negotiateProtocolVersion(refused []string) rawReply {
	message := []byte{'v', 0, 0, 0, 0}
	message = binary.BigEndian.AppendUint32(message, pgproto3.ProtocolVersionNumber) // libpq wants the major part too
	message = binary.BigEndian.AppendUint32(message, uint32(len(refused)))
	for _, name := range refused {
		message = append(append(message, name...), 0)
	}
	binary.BigEndian.PutUint32(message[1:], uint32(len(message)-1))
	return message
}

// rawReply is a reply that pgproto3 has no type for.
type rawReply []byte

func (r rawReply) Encode(dst []byte) ([]byte, error) { return append(dst, r...), nil }
