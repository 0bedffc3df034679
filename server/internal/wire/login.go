package wire

import (
	"errors"
	"net"
	"time"

	"github.com/jackc/pgproto3/v2"

	"github.com/tributarydb/tributary/sql/datetime"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/scram"
)

const msgPassword = 'p'

// isLocal reports whether a connection comes from this machine.
func isLocal(remote, own net.Addr) bool {
	from, overTCP := remote.(*net.TCPAddr)
	if !overTCP {
		return remote.Network() == "unix"
	}
	return from.IP.IsLoopback() || from.IP.Equal(own.(*net.TCPAddr).IP)
}

// authenticate has the client prove its password. A role without one is trusted from this machine.
// Whoever cannot get in goes through the same exchange, and so learns nothing of the roles.
func (c *conn) authenticate(user string) error {
	e := c.server.engine
	role, verifier := e.Role(user), scram.Decoy(user)
	switch local := isLocal(c.socket.stream.RemoteAddr(), c.socket.stream.LocalAddr()); {
	case role == nil && local && e.FirstRole().Password == "": // it could log in and look
		return nil
	case role == nil:
	case role.Password == "" && local:
		return nil
	case role.Password != "" && (role.ValidUntil == nil || *role.ValidUntil > datetime.FromTime(time.Now())):
		verifier, _ = scram.ParseVerifier(role.Password)
	}
	switch err := c.exchangeProofs(&scram.Exchange{Verifier: verifier}); {
	case errors.Is(err, scram.ErrRefused):
		return fatal(pgerr.InvalidPassword, `password authentication failed for user "%s"`, user)
	case errors.Is(err, scram.ErrMalformed):
		return fatal(pgerr.ProtocolViolation, "%v", err)
	case errors.Is(err, scram.ErrBinding):
		return fatal(pgerr.InvalidAuthorizationSpecification, "%v", err)
	default:
		return err
	}
}

func (c *conn) exchangeProofs(x *scram.Exchange) error {
	mechanisms := []string{scram.Mechanism}
	if c.out.cipher != nil && c.server.binding != nil {
		mechanisms, x.Binding = []string{scram.BoundMechanism, scram.Mechanism}, c.server.binding
	}
	body, err := c.ask(&pgproto3.AuthenticationSASL{AuthMechanisms: mechanisms})
	if err != nil {
		return err
	}
	f := fields{rest: body}
	mechanism, first := f.text(), f.value()
	if f.end() != nil {
		return errMalformed
	}
	challenge, err := x.Challenge(string(mechanism), string(first))
	if err != nil {
		return err
	}
	if body, err = c.ask(&pgproto3.AuthenticationSASLContinue{Data: []byte(challenge)}); err != nil {
		return err
	}
	proof, err := x.Verify(string(body))
	if err == nil {
		c.send(&pgproto3.AuthenticationSASLFinal{Data: []byte(proof)})
	}
	return err
}

// ask sends a step of authentication, and returns the client's answer.
func (c *conn) ask(question encoder) ([]byte, error) {
	c.send(question)
	header, err := c.in.Next(1)
	if err != nil {
		return nil, errFinished // psql leaves to ask its user
	} else if header[0] != msgPassword {
		return nil, fatal(pgerr.ProtocolViolation, "expected SASL response, got message type %d", header[0])
	}
	return c.receivePacket()
}
