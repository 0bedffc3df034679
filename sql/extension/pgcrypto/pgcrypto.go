// Package pgcrypto is the extension pgcrypto: digests, password hashes, random bytes, and encryption with a shared key.
// It is not offered as API.
package pgcrypto

import (
	"crypto/hmac"
	"crypto/md5"
	"crypto/rand"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"hash"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/extension"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	text, bytea := types.Text, types.Bytea
	randomUUID := func(site *builtin.Site) builtin.Kernel { return builtin.Named("gen_random_uuid")[0].Impl(site) }
	functions := []builtin.Function{
		builtin.Scalar("gen_random_uuid", types.UUID, randomUUID).WithoutMemory().NeverFails(),
		builtin.VolatileOf("gen_random_bytes", bytea, randomBytes, types.Int4).WithoutMemory(),
		builtin.VolatileOf("gen_salt", text, newSalt, text).WithoutMemory(),
		builtin.VolatileOf("gen_salt", text, newSalt, text, types.Int4).WithoutMemory(),
		builtin.Scalar("crypt", text, builtin.PerRow(crypt), text, text).WithCost(10000),
	}
	for _, t := range (builtin.Types{text, bytea}) {
		functions = append(functions,
			builtin.Scalar("digest", bytea, builtin.PerRow(digest), t, text).WithCost(50),
			builtin.Scalar("hmac", bytea, builtin.PerRow(digest), t, t, text).WithCost(100))
	}
	extension.Register(extension.Extension{
		OID: 9070, Name: "pgcrypto", Version: "1.3", Comment: "digests, password hashes and encryption",
		Functions: slices.Concat(functions, cipherFunctions(), pgpFunctions()),
		Absent:    strings.Fields("pgp_pub_encrypt pgp_pub_encrypt_bytea pgp_pub_decrypt pgp_pub_decrypt_bytea pgp_key_id pgp_armor_headers"),
	})
}

var hashes = map[string]func() hash.Hash{
	"md5": md5.New, "sha1": sha1.New, "sha224": sha256.New224, "sha256": sha256.New, "sha384": sha512.New384, "sha512": sha512.New,
	"sha3-224": func() hash.Hash { return sha3.New224() }, "sha3-256": func() hash.Hash { return sha3.New256() },
	"sha3-384": func() hash.Hash { return sha3.New384() }, "sha3-512": func() hash.Hash { return sha3.New512() },
}

// digest takes the data, a key if it is to be an HMAC, and the name of the hash.
func digest(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
	name := args[len(args)-1].Text()
	newHash := hashes[strings.Replace(strings.ToLower(name), "sha-", "sha", 1)]
	if newHash == nil {
		return vector.Null, pgerr.New(pgerr.InvalidParameterValue, `Cannot use "%s": No such hash algorithm`, name)
	}
	h := newHash()
	if len(args) == 3 {
		h = hmac.New(newHash, args[1].Bytes)
	}
	h.Write(args[0].Bytes)
	return vector.BytesValue(h.Sum(nil)), nil
}

func errRoutine(format string, args ...any) error {
	return pgerr.New(pgerr.Code("39000"), format, args...)
}

func random(n int64) []byte {
	data := make([]byte, n)
	rand.Read(data)
	return data
}

func randomBytes(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
	if n := args[0].Word; n < 1 || n > 1024 {
		return vector.Null, errRoutine("Length not in range")
	}
	return vector.BytesValue(random(args[0].Word)), nil
}
