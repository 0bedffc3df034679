package pgcrypto

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"regexp"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func cipherFunctions() (all []builtin.Function) {
	text, bytea := types.Text, types.Bytea
	for name, f := range map[string]builtin.RowFunc{"encrypt": encrypt, "decrypt": decrypt} {
		all = append(all,
			builtin.Scalar(name, bytea, builtin.PerRow(f), bytea, bytea, text).WithCost(100),
			builtin.Scalar(name+"_iv", bytea, builtin.PerRow(f), bytea, bytea, bytea, text).WithCost(100))
	}
	return all
}

// scheme is AES with a key, a mode and a padding.
type scheme struct {
	cipher.Block
	// iv is nil if each block stands alone.
	iv     []byte
	padded bool
}

var schemeName = regexp.MustCompile(`^(aes|rijndael|bf|blowfish|3?des3?|cast5)(?:-(cbc|ecb))?(?:/pad:(pkcs|none))?$`)

// schemeOf reads the arguments after the data: a key, perhaps an initialization vector, and a name such as aes-cbc/pad:pkcs.
func schemeOf(args []vector.Value) (s scheme, err error) {
	key, name := args[1].Bytes, args[len(args)-1].Text()
	m := schemeName.FindStringSubmatch(strings.ToLower(name))
	if m == nil {
		return s, pgerr.New(pgerr.InvalidParameterValue, `Cannot use "%s": No such cipher algorithm`, name)
	} else if m[1] != "aes" && m[1] != "rijndael" {
		return s, pgerr.Unsupported(`the cipher "%s"`, m[1])
	}
	if s.padded = m[3] != "none"; m[2] != "ecb" {
		if s.iv = make([]byte, aes.BlockSize); len(args) == 4 {
			copy(s.iv, args[2].Bytes)
		}
	}
	fitted := make([]byte, min(max((len(key)+7)/8*8, 16), 32))
	copy(fitted, key)
	s.Block, err = aes.NewCipher(fitted)
	return s, err
}

func encrypt(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
	s, err := schemeOf(args)
	if err != nil {
		return vector.Null, err
	}
	data := slices.Clone(args[0].Bytes)
	if missing := aes.BlockSize - len(data)%aes.BlockSize; s.padded {
		data = append(data, bytes.Repeat([]byte{byte(missing)}, missing)...)
	} else if missing != aes.BlockSize {
		return vector.Null, errRoutine("encrypt error: Encryption failed")
	}
	if s.iv != nil {
		cipher.NewCBCEncrypter(s, s.iv).CryptBlocks(data, data)
	} else {
		for block := range slices.Chunk(data, aes.BlockSize) {
			s.Encrypt(block, block)
		}
	}
	return vector.BytesValue(data), nil
}

func decrypt(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
	s, err := schemeOf(args)
	if err != nil {
		return vector.Null, err
	}
	data, failed := slices.Clone(args[0].Bytes), errRoutine("decrypt error: Decryption failed")
	if len(data)%aes.BlockSize != 0 || s.padded && len(data) == 0 {
		return vector.Null, failed
	} else if s.iv != nil {
		cipher.NewCBCDecrypter(s, s.iv).CryptBlocks(data, data)
	} else {
		for block := range slices.Chunk(data, aes.BlockSize) {
			s.Decrypt(block, block)
		}
	}
	if s.padded {
		n := data[len(data)-1]
		if n == 0 || n > aes.BlockSize || !bytes.HasSuffix(data, bytes.Repeat([]byte{n}, int(n))) {
			return vector.Null, failed
		}
		data = data[:len(data)-int(n)]
	}
	return vector.BytesValue(data), nil
}
