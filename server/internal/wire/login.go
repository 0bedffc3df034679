package wire

import (
	"cmp"
	"errors"
	"log/slog"
	"net"
	"net/netip"
	"os/user"
	"strconv"
	"time"

	"github.com/jackc/pgproto3/v2"

	"github.com/tributarydb/tributary/server/internal/peer"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/datetime"
	"github.com/tributarydb/tributary/sql/hba"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/scram"
)

const msgPassword = 'p'

// authenticate has the client prove who it is, as pg_hba.conf says. Without that file, a role
// needs its password, and one that has none is open to the account that runs the server.
func (c *conn) authenticate(user, database string) error {
	e := c.server.engine
	role, rules := e.Role(user), e.AccessRules()
	if rules == nil {
		// To be told that a role does not exist, the client must be able to log in and look.
		if cmp.Or(role, e.FirstRole()).Password == "" && peer.IsOwner(c.socket.stream) {
			return nil
		}
		return c.checkPassword(user, role)
	}
	client := c.asClient(user, database)
	switch rule, found := rules.Match(client); {
	case !found:
		return errKeptOut("no pg_hba.conf entry", client)
	case rule.Method == hba.Trust:
		return nil
	case rule.Method == hba.Peer:
		return c.checkAccount(user)
	case rule.Method == hba.SCRAM:
		return c.checkPassword(user, role)
	default:
		return errKeptOut("pg_hba.conf rejects connection", client)
	}
}

func (c *conn) asClient(user, database string) *hba.Client {
	client := &hba.Client{Transport: hba.PlainTCP, Address: c.link.Client.Addr().Unmap().WithZone(""),
		User: user, Database: database, Groups: c.server.engine.Groups(user), Interfaces: interfaces}
	if !client.Address.IsValid() {
		client.Transport = hba.Unix
	} else if c.out.cipher != nil {
		client.Transport = hba.TLS
	}
	return client
}

func interfaces() (prefixes []netip.Prefix) {
	addresses, err := net.InterfaceAddrs()
	if err != nil {
		slog.Error("could not list the network interfaces", "error", err)
	}
	for _, address := range addresses {
		if prefix, err := netip.ParsePrefix(address.String()); err == nil {
			prefixes = append(prefixes, prefix)
		}
	}
	return prefixes
}

func errKeptOut(reason string, c *hba.Client) error {
	host, encryption := c.Address.String(), "no encryption"
	switch c.Transport {
	case hba.Unix:
		host = "[local]"
	case hba.TLS:
		encryption = "SSL encryption"
	}
	return fatal(pgerr.InvalidAuthorizationSpecification, `%s for host "%s", user "%s", database "%s", %s`,
		reason, host, c.User, c.Database, encryption)
}

// checkAccount lets in the account of this machine that has the role's name.
func (c *conn) checkAccount(role string) error {
	if uid, err := peer.UID(c.socket.stream); err == nil {
		if account, err := user.LookupId(strconv.Itoa(uid)); err == nil && account.Username == role {
			return nil
		}
	}
	return fatal(pgerr.InvalidAuthorizationSpecification, `Peer authentication failed for user "%s"`, role)
}

// checkPassword takes whoever cannot get in through the same exchange, so that it learns nothing of the roles.
func (c *conn) checkPassword(user string, role *catalog.Role) error {
	verifier := scram.Decoy(user)
	if role != nil && role.Password != "" && (role.ValidUntil == nil || *role.ValidUntil > datetime.FromTime(time.Now())) {
		verifier, _ = scram.ParseVerifier(role.Password)
	}
	switch err := c.exchangeProofs(&scram.Exchange{Verifier: verifier}); {
	case errors.Is(err, scram.ErrRefused):
		failure := fatal(pgerr.InvalidPassword, `password authentication failed for user "%s"`, user)
		if c.server.engine.AccessRules() == nil && !peer.IsOwner(c.socket.stream) {
			return failure.WithHint("A role without a password is open only to the account that runs the server.")
		}
		return failure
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
