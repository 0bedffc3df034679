package pgcrypto

import (
	"bytes"
	"crypto/md5"
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/crypto/blowfish" //nolint:staticcheck // bcrypt is made of it, and package bcrypt takes no salt

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

const cryptDigits = "./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

var (
	bcryptDigits = base64.NewEncoding("./ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789").WithPadding(base64.NoPadding)
	bcryptSalt   = regexp.MustCompile(`^\$2a\$(0[4-9]|[12]\d|3[01])\$([./A-Za-z0-9]{22})`)
	errDES       = pgerr.Unsupported("a password hash other than bf and md5")
)

func newSalt(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
	kind, rounds := strings.ToLower(args[0].Text()), builtin.WordOr(args, 1, 0)
	switch {
	case kind == "des" || kind == "xdes":
		return vector.Null, errDES
	case kind == "md5":
		return vector.StringValue("$1$" + bcryptDigits.EncodeToString(random(6))), nil
	case kind != "bf":
		return vector.Null, pgerr.New(pgerr.InvalidParameterValue, "gen_salt: Unknown salt algorithm")
	case rounds == 0:
		rounds = 6
	case rounds < 4 || rounds > 31:
		return vector.Null, pgerr.New(pgerr.InvalidParameterValue, "gen_salt: Incorrect number of rounds")
	}
	return vector.StringValue(fmt.Sprintf("$2a$%02d$%s", rounds, bcryptDigits.EncodeToString(random(16)))), nil
}

// crypt hashes a password with a salt, or with the salt that begins an earlier hash.
func crypt(site *builtin.Site, args []vector.Value) (vector.Value, error) {
	password, salt := args[0].Bytes, args[1].Text()
	if m := bcryptSalt.FindStringSubmatch(salt); m != nil {
		cost, _ := strconv.Atoi(m[1])              // it is two digits
		bits, _ := bcryptDigits.DecodeString(m[2]) // and this is all of the alphabet
		return bcrypt(site, password, bits, cost)
	} else if rest, found := strings.CutPrefix(salt, "$1$"); found {
		rest, _, _ = strings.Cut(rest[:min(len(rest), 8)], "$")
		return md5Crypt(site, password, []byte(rest))
	} else if len(salt) < 2 || strings.HasPrefix(salt, "$2a$") {
		return vector.Null, pgerr.New(pgerr.InvalidParameterValue, "invalid salt")
	}
	return vector.Null, errDES
}

func bcrypt(site *builtin.Site, password, salt []byte, cost int) (vector.Value, error) {
	key := append(slices.Clip(password), 0)
	state, err := blowfish.NewSaltedCipher(key, salt)
	for round := 0; round < 1<<cost && err == nil; round++ {
		blowfish.ExpandKey(key, state)
		blowfish.ExpandKey(salt, state)
		err = site.Interrupted()
	}
	if err != nil {
		return vector.Null, err
	}
	sum := []byte("OrpheanBeholderScryDoubt")
	for block := range slices.Chunk(sum, blowfish.BlockSize) {
		for range 64 {
			state.Encrypt(block, block)
		}
	}
	return vector.StringValue(fmt.Sprintf("$2a$%02d$%s%s", cost, bcryptDigits.EncodeToString(salt), bcryptDigits.EncodeToString(sum[:23]))), nil
}

func md5Crypt(site *builtin.Site, password, salt []byte) (vector.Value, error) {
	sum, h := md5.Sum(slices.Concat(password, salt, password)), md5.New()
	h.Write(slices.Concat(password, []byte("$1$"), salt, bytes.Repeat(sum[:], len(password)/md5.Size+1)[:len(password)]))
	for n := len(password); n > 0; n >>= 1 {
		h.Write([]byte{password[0] * byte(1-n&1)})
	}
	h.Sum(sum[:0])
	for round := range 1000 {
		first, last := sum[:], password
		if round%2 == 1 {
			first, last = last, first
		}
		h.Reset()
		h.Write(first)
		if round%3 != 0 {
			h.Write(salt)
		}
		if round%7 != 0 {
			h.Write(password)
		}
		h.Write(last)
		if h.Sum(sum[:0]); site.Interrupted() != nil {
			return vector.Null, site.Interrupted()
		}
	}
	text := fmt.Appendf(nil, "$1$%s$", salt)
	for group := range slices.Chunk([]int{0, 6, 12, 1, 7, 13, 2, 8, 14, 3, 9, 15, 4, 10, 5, 11}, 3) {
		bits := 0
		for _, i := range group {
			bits = bits<<8 | int(sum[i])
		}
		for range len(group) + 1 {
			text, bits = append(text, cryptDigits[bits&63]), bits>>6
		}
	}
	return vector.BytesValue(text), nil
}
