package wire

import (
	"crypto/sha256"
	"crypto/sha512"
	"crypto/tls"
	"crypto/x509"
	"net"
	"sync"
)

const (
	// tlsHandshake is the first byte from a client that starts TLS without asking.
	tlsHandshake = 0x16
	protocolName = "postgresql"
)

// cipher is TLS over a socket. What it encrypts is only gathered, so that the
// output decides when to wait for the client, and the watcher never does.
type cipher struct {
	net.Conn
	conn *conn
	tls  *tls.Conn
	// early is the start of the handshake, if that has been read already.
	early []byte

	mu     sync.Mutex
	sealed []byte
}

func (c *cipher) Read(p []byte) (int, error) {
	if len(c.early) > 0 {
		n := copy(p, c.early)
		c.early = c.early[n:]
		return n, nil
	}
	if err := c.conn.out.flush(); err != nil {
		return 0, err
	}
	return c.conn.socket.read(p)
}

func (c *cipher) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sealed = append(c.sealed, p...)
	return len(p), nil
}

// seal encrypts plain, and appends to unsent all that is ready for the socket.
func (c *cipher) seal(unsent, plain []byte) (_ []byte, err error) {
	if len(plain) > 0 {
		_, err = c.tls.Write(plain)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	unsent = append(unsent, c.sealed...)
	c.sealed = emptied(c.sealed)
	return unsent, err
}

// startTLS encrypts the rest of the connection. Bytes that have come already are taken as
// the handshake, so that none which were sent in the clear can pass for encrypted ones.
func (c *conn) startTLS() error {
	if err := c.out.flush(); err != nil {
		return err
	}
	secure := &cipher{Conn: c.socket.stream, conn: c, early: c.in.takeUnread()}
	secure.tls = tls.Server(secure, c.server.tls)
	c.out.mu.Lock()
	c.out.cipher = secure
	c.out.mu.Unlock()
	if secure.tls.Handshake() != nil {
		return errFinished
	}
	return nil
}

// channelBinding is a certificate's tls-server-end-point (RFC 5929), or nil if its signature has no one hash.
func channelBinding(certificate *x509.Certificate) []byte {
	switch certificate.SignatureAlgorithm {
	case x509.SHA384WithRSA, x509.ECDSAWithSHA384, x509.SHA384WithRSAPSS:
		sum := sha512.Sum384(certificate.Raw)
		return sum[:]
	case x509.SHA512WithRSA, x509.ECDSAWithSHA512, x509.SHA512WithRSAPSS:
		sum := sha512.Sum512(certificate.Raw)
		return sum[:]
	case x509.PureEd25519, x509.UnknownSignatureAlgorithm:
		return nil
	}
	sum := sha256.Sum256(certificate.Raw)
	return sum[:]
}
