// Package scram is the server's side of SCRAM-SHA-256 (RFC 5802 and 7677), without any I/O. It is not offered as API.
package scram

import (
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// The mechanisms. The second binds the exchange to a TLS certificate.
const (
	Mechanism      = "SCRAM-SHA-256"
	BoundMechanism = Mechanism + "-PLUS"
)

const (
	iterations = 4096
	saltSize   = 16
)

// The ways in which an exchange fails.
var (
	ErrMalformed = errors.New("malformed SCRAM message")
	ErrBinding   = errors.New("SCRAM channel binding check failed")
	ErrRefused   = errors.New("the password is wrong")
)

var encode = base64.StdEncoding.EncodeToString

// Verifier checks a password, and does not reveal it.
type Verifier struct {
	iterations                 int
	salt, storedKey, serverKey []byte
}

func sign(key []byte, text string) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(text))
	return mac.Sum(nil)
}

// NewVerifier hashes a password with a new salt.
func NewVerifier(password string) Verifier {
	v := Verifier{iterations: iterations, salt: make([]byte, saltSize)}
	rand.Read(v.salt)
	salted, err := pbkdf2.Key(sha256.New, Prepare(password), v.salt, v.iterations, sha256.Size)
	if err != nil {
		panic(err) // only for sizes other than these
	}
	stored := sha256.Sum256(sign(salted, "Client Key"))
	v.storedKey, v.serverKey = stored[:], sign(salted, "Server Key")
	return v
}

var decoySecret = []byte(rand.Text())

// Decoy returns a verifier that no password fits. A client cannot tell it from a real one, as its salt stays the same for a user.
func Decoy(user string) Verifier {
	return Verifier{iterations: iterations, salt: sign(decoySecret, user)[:saltSize]}
}

// String is the form that PostgreSQL stores.
func (v Verifier) String() string {
	return fmt.Sprintf("%s$%d:%s$%s:%s", Mechanism, v.iterations, encode(v.salt), encode(v.storedKey), encode(v.serverKey))
}

var storedForm = regexp.MustCompile(`^` + Mechanism + `\$([1-9]\d{0,8}):([^$]+)\$([^:]+):(.+)$`)

// ParseVerifier reads what String wrote.
func ParseVerifier(text string) (v Verifier, ok bool) {
	parts := storedForm.FindStringSubmatch(text)
	if parts == nil {
		return v, false
	}
	var err error
	v.iterations, err = strconv.Atoi(parts[1])
	for i, field := range []*[]byte{&v.salt, &v.storedKey, &v.serverKey} {
		if err == nil {
			*field, err = base64.StdEncoding.DecodeString(parts[2+i])
		}
	}
	return v, err == nil && len(v.storedKey) == sha256.Size && len(v.serverKey) == sha256.Size
}

// Exchange is one attempt to log in.
type Exchange struct {
	Verifier Verifier
	// Binding is the hash of the server's certificate, if BoundMechanism is on offer.
	Binding []byte

	channel, nonce, transcript string
}

var clientFirst = regexp.MustCompile(`^((n|y|p=tls-server-end-point),,)(n=[^,]*,r=([!-+\--~]+)(,.*)?)$`)

// Challenge answers the client's first message.
func (x *Exchange) Challenge(mechanism, message string) (string, error) {
	parts := clientFirst.FindStringSubmatch(message)
	bound := mechanism == BoundMechanism && x.Binding != nil
	switch {
	case parts == nil || mechanism != Mechanism && !bound || bound != (parts[2][0] == 'p'):
		return "", ErrMalformed
	case parts[2] == "y" && x.Binding != nil: // the client would have bound, so someone has hidden the offer
		return "", ErrBinding
	}
	x.channel, x.nonce = parts[1], parts[4]+rand.Text()
	if bound {
		x.channel += string(x.Binding)
	}
	challenge := fmt.Sprintf("r=%s,s=%s,i=%d", x.nonce, encode(x.Verifier.salt), x.Verifier.iterations)
	x.transcript = parts[3] + "," + challenge + ","
	return challenge, nil
}

// Verify checks the client's proof, and returns the server's own.
func (x *Exchange) Verify(message string) (string, error) {
	signed, encoded, _ := strings.Cut(message, ",p=")
	proof, err := base64.StdEncoding.DecodeString(encoded)
	switch fields := strings.Split(signed, ","); {
	case err != nil || len(proof) != sha256.Size || len(fields) < 2 || fields[1] != "r="+x.nonce:
		return "", ErrMalformed
	case fields[0] != "c="+encode([]byte(x.channel)):
		return "", ErrBinding
	}
	subtle.XORBytes(proof, proof, sign(x.Verifier.storedKey, x.transcript+signed))
	if stored := sha256.Sum256(proof); !hmac.Equal(stored[:], x.Verifier.storedKey) {
		return "", ErrRefused
	}
	return "v=" + encode(sign(x.Verifier.serverKey, x.transcript+signed)), nil
}
