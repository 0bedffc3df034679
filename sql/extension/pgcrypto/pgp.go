package pgcrypto

import (
	"bytes"
	"cmp"
	"crypto"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
	"github.com/ProtonMail/go-crypto/openpgp/s2k"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// pgpFunctions returns those that write and read OpenPGP messages under a password.
func pgpFunctions() []builtin.Function {
	text, bytea := types.Text, types.Bytea
	all := []builtin.Function{
		builtin.Scalar("armor", text, builtin.TryValues(toArmor), bytea).WithCost(100),
		builtin.Scalar("dearmor", bytea, builtin.TryValues(fromArmor), text).WithCost(100),
	}
	for suffix, t := range map[string]types.Type{"": text, "_bytea": bytea} {
		for _, rest := range []builtin.Types{{text}, {text, text}} {
			all = append(all,
				builtin.VolatileOf("pgp_sym_encrypt"+suffix, bytea, pgpEncrypt, append(builtin.Types{t}, rest...)...).WithoutMemory().WithCost(10000),
				builtin.Scalar("pgp_sym_decrypt"+suffix, t, builtin.PerRow(pgpDecrypt), append(builtin.Types{bytea}, rest...)...).WithCost(10000))
		}
	}
	return all
}

var pgpCiphers = map[string]packet.CipherFunction{"aes": packet.CipherAES128, "aes128": packet.CipherAES128, "aes192": packet.CipherAES192, "aes256": packet.CipherAES256}

// pgpOptions reads a list such as "cipher-algo=aes256, compress-algo=1".
func pgpOptions(list string) (*packet.Config, error) {
	c := &packet.Config{
		DefaultCipher: packet.CipherAES128, CompressionConfig: &packet.CompressionConfig{Level: 6},
		S2KConfig: &s2k.Config{S2KMode: s2k.IteratedSaltedS2K, Hash: crypto.SHA256, S2KCount: 65536},
	}
	for option := range strings.FieldsFuncSeq(strings.Join(strings.Fields(strings.ToLower(list)), ""), func(r rune) bool { return r == ',' }) {
		name, value, _ := strings.Cut(option, "=")
		switch n, err := strconv.Atoi(value); {
		case value == "":
			return nil, errRoutine("Illegal argument to function")
		case name == "cipher-algo" && pgpCiphers[value] != 0:
			c.DefaultCipher = pgpCiphers[value]
		case name == "compress-algo" && err == nil && n >= 0 && n <= 2:
			c.DefaultCompressionAlgo = packet.CompressionAlgo(n)
		case name == "compress-level" && err == nil && n >= 0 && n <= 9:
			c.CompressionConfig.Level = n
		case name == "s2k-count" && n >= 1024 && n <= 65011712:
			c.S2KConfig.S2KCount = n
		case option == "s2k-mode=3", option == "convert-crlf=0", option == "disable-mdc=0", name == "sess-key":
		default:
			return nil, pgerr.Unsupported(`the PGP option "%s"`, option)
		}
	}
	return c, nil
}

func pgpEncrypt(site *builtin.Site, args []vector.Value) (vector.Value, error) {
	config, err := pgpOptions(builtin.TextOr(args, 2, ""))
	if err != nil {
		return vector.Null, err
	}
	var message bytes.Buffer
	key, err := packet.SerializeSymmetricKeyEncrypted(&message, args[1].Bytes, config)
	var w io.WriteCloser
	if err == nil {
		w, err = packet.SerializeSymmetricallyEncrypted(&message, config.Cipher(), false, packet.CipherSuite{}, key, config)
	}
	if err == nil && config.Compression() != packet.CompressionNone {
		w, err = packet.SerializeCompressed(w, config.Compression(), config.CompressionConfig)
	}
	if err == nil {
		w, err = packet.SerializeLiteral(w, site.Args[0].Is(types.Bytea), "", 0)
	}
	if err == nil {
		_, err = w.Write(args[0].Bytes)
		err = cmp.Or(err, w.Close())
	}
	return vector.BytesValue(message.Bytes()), err
}

var errCorrupt = errRoutine("Wrong key or corrupt data")

// nextPacket reads a packet of a known kind, or returns nil.
func nextPacket[P packet.Packet](r io.Reader) (found P) {
	if p, err := packet.Read(r); err == nil {
		found, _ = p.(P)
	}
	return found
}

// openMessage returns the decrypted packets of a message, whose Close checks that they are unchanged.
func openMessage(message io.Reader, password []byte) (io.ReadCloser, error) {
	head := nextPacket[*packet.SymmetricKeyEncrypted](message)
	if head == nil || head.Version != 4 {
		return nil, errCorrupt
	}
	key, cipher, err := head.Decrypt(password)
	body := nextPacket[*packet.SymmetricallyEncrypted](message)
	if err != nil || body == nil || body.Version > 1 {
		return nil, errCorrupt
	}
	return body.Decrypt(cipher, key)
}

func pgpDecrypt(site *builtin.Site, args []vector.Value) (vector.Value, error) {
	if _, err := pgpOptions(builtin.TextOr(args, 2, "")); err != nil {
		return vector.Null, err
	} else if asksForArgon2(args[0].Bytes) {
		return vector.Null, errCorrupt
	}
	packets, err := openMessage(bytes.NewReader(args[0].Bytes), args[1].Bytes)
	if err != nil {
		return vector.Null, errCorrupt
	}
	inner := nextPacket[packet.Packet](packets)
	if compressed, ok := inner.(*packet.Compressed); ok {
		inner = nextPacket[packet.Packet](compressed.Body)
	}
	literal, ok := inner.(*packet.LiteralData)
	if !ok {
		return vector.Null, errCorrupt
	}
	data, err := readAll(site, literal.Body)
	switch {
	case err != nil:
		return vector.Null, err
	case packets.Close() != nil:
		return vector.Null, errCorrupt
	case site.Result.Is(types.Text) && literal.IsBinary:
		return vector.Null, errRoutine("Not text data")
	}
	return site.Result.ParseBinary(data)
}

// asksForArgon2 reports whether a message's key is derived in a way that pgcrypto lacks, and that takes any memory it names.
func asksForArgon2(message []byte) bool {
	first, err := packet.NewOpaqueReader(bytes.NewReader(message)).Next()
	return err != nil || len(first.Contents) < 3 || first.Contents[2] > byte(s2k.IteratedSaltedS2K)
}

// readAll reads data that may be far larger than it was when compressed.
func readAll(site *builtin.Site, r io.Reader) (data []byte, err error) {
	for len(data) <= vector.MaxBytes {
		if data, err = site.Grow(data, 4096); cmp.Or(err, site.Interrupted()) != nil {
			return nil, cmp.Or(err, site.Interrupted())
		}
		n, err := r.Read(data[len(data):cap(data)])
		if data = data[:len(data)+n]; err == io.EOF {
			return data, nil
		} else if err != nil {
			return nil, errCorrupt
		}
	}
	return nil, builtin.ErrTooLong
}

// toArmor has lines of 76 characters, as pgcrypto does, where package armor writes 64.
func toArmor(data vector.Value) (vector.Value, error) {
	var text bytes.Buffer
	w, err := armor.EncodeWithChecksumOption(&text, "PGP MESSAGE", nil, true)
	if err != nil {
		return vector.Null, err
	}
	_, err = w.Write(data.Bytes)
	if err = cmp.Or(err, w.Close()); err != nil {
		return vector.Null, err
	}
	head, rest, _ := bytes.Cut(text.Bytes(), []byte("\n\n"))
	checksumAt := bytes.LastIndexByte(rest, '=')
	lines := append(bytes.Clone(head), "\n\n"...)
	for line := range slices.Chunk(bytes.ReplaceAll(rest[:checksumAt], []byte("\n"), nil), 76) {
		lines = append(append(lines, line...), '\n')
	}
	return vector.BytesValue(append(append(lines, rest[checksumAt:]...), '\n')), nil
}

func fromArmor(text vector.Value) (vector.Value, error) {
	block, err := armor.Decode(bytes.NewReader(text.Bytes))
	var data []byte
	if err == nil {
		data, err = io.ReadAll(block.Body)
	}
	if err != nil {
		return vector.Null, errRoutine("Corrupt ascii-armor")
	}
	return vector.BytesValue(data), nil
}
