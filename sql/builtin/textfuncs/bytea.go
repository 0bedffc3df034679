package textfuncs

import (
	"crypto/md5"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	text, bytea, int4, int8 := types.Text, types.Bytea, types.Int4, types.Int8
	digest := func(name string, f func(dst, src []byte) []byte) {
		builtin.Register(builtin.Scalar(name, bytea, builtin.MapBytes(f), bytea).NeverFails().WithCost(150))
	}
	digest("sha224", func(dst, src []byte) []byte { sum := sha256.Sum224(src); return append(dst, sum[:]...) })
	digest("sha256", func(dst, src []byte) []byte { sum := sha256.Sum256(src); return append(dst, sum[:]...) })
	digest("sha384", func(dst, src []byte) []byte { sum := sha512.Sum384(src); return append(dst, sum[:]...) })
	digest("sha512", func(dst, src []byte) []byte { sum := sha512.Sum512(src); return append(dst, sum[:]...) })
	md5Hex := builtin.MapBytes(func(dst, src []byte) []byte { sum := md5.Sum(src); return hex.AppendEncode(dst, sum[:]) })
	builtin.Register(
		builtin.Scalar("md5", text, md5Hex, text).RunsOnShards().NeverFails().WithCost(150),
		builtin.Scalar("md5", text, md5Hex, bytea).RunsOnShards().NeverFails().WithCost(150),
		builtin.Scalar("encode", text, builtin.TextInto(encodeBytes), bytea, text).RunsOnShards().WithCost(20),
		builtin.Scalar("decode", bytea, builtin.TextInto(decodeBytes), text, text).WithCost(20),
		builtin.Scalar("get_byte", int4, getBitField(8), bytea, int4).RunsOnShards(),
		builtin.Scalar("get_bit", int4, getBitField(1), bytea, int8).RunsOnShards(),
		builtin.Scalar("set_byte", bytea, setBitField(8), bytea, int4, int4),
		builtin.Scalar("set_bit", bytea, setBitField(1), bytea, int8, int4),
		builtin.Scalar("convert_to", bytea, builtin.PerRow(convertEncoding), text, types.Name).WithVolatility(builtin.Stable),
		builtin.Scalar("convert_from", text, builtin.PerRow(convertEncoding), bytea, types.Name).WithVolatility(builtin.Stable),
	)
}

func errUnknownEncoding(name vector.Value) error {
	return pgerr.New(pgerr.InvalidParameterValue, `unrecognized encoding: "%s"`, name.Bytes)
}

func encodeBytes(dst []byte, _ *builtin.Site, args []vector.Value) ([]byte, error) {
	const bytesPerLine = 57
	switch data := args[0].Bytes; strings.ToLower(args[1].Text()) {
	case "hex":
		dst = hex.AppendEncode(dst, data)
	case "base64":
		for line := range slices.Chunk(data, bytesPerLine) {
			dst = base64.StdEncoding.AppendEncode(dst, line)
			if len(line) == bytesPerLine {
				dst = append(dst, '\n')
			}
		}
	case "escape":
		for _, c := range data {
			switch {
			case c == 0 || c >= utf8.RuneSelf:
				dst = append(dst, '\\', '0'+c>>6, '0'+c>>3&7, '0'+c&7)
			case c == '\\':
				dst = append(dst, c, c)
			default:
				dst = append(dst, c)
			}
		}
	default:
		return nil, errUnknownEncoding(args[1])
	}
	return dst, nil
}

func decodeBytes(dst []byte, _ *builtin.Site, args []vector.Value) ([]byte, error) {
	switch strings.ToLower(args[1].Text()) {
	case "hex":
		return types.DecodeHex(dst, args[0].Bytes)
	case "escape":
		return types.DecodeEscaped(dst, args[0].Bytes)
	case "base64":
		return decodeBase64(dst, args[0].Text())
	}
	return nil, errUnknownEncoding(args[1])
}

var withoutSpace = strings.NewReplacer(" ", "", "\t", "", "\n", "", "\r", "")

func decodeBase64(dst []byte, text string) ([]byte, error) {
	text = withoutSpace.Replace(text)
	dst, err := base64.StdEncoding.AppendDecode(dst, []byte(text))
	if err == nil {
		return dst, nil
	}
	for i, r := range text {
		switch {
		case r == '=' && i%4 < 2:
			return nil, pgerr.New(pgerr.InvalidParameterValue, `unexpected "=" while decoding base64 sequence`)
		case r > unicode.MaxASCII || !unicode.IsLetter(r) && !strings.ContainsRune("0123456789+/=", r):
			return nil, pgerr.New(pgerr.InvalidParameterValue, `invalid symbol "%c" found while decoding base64 sequence`, r)
		}
	}
	return nil, pgerr.New(pgerr.InvalidParameterValue, "invalid base64 end sequence").
		WithHint("Input data is missing padding, is truncated, or is otherwise corrupted.")
}

// locateBitField finds field args[1] of args[0], among fields of the given width in bits.
func locateBitField(args []vector.Value, width int64) (index, shift int64, err error) {
	n, count := args[1].Word, 8*int64(len(args[0].Bytes))/width
	if n < 0 || n >= count {
		return 0, 0, pgerr.New(pgerr.ArraySubscriptError, "index %d out of valid range, 0..%d", n, count-1)
	}
	return n * width / 8, n * width % 8, nil
}

func getBitField(width int64) builtin.Impl {
	return builtin.PerRow(func(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
		index, shift, err := locateBitField(args, width)
		if err != nil {
			return vector.Null, err
		}
		return vector.IntValue(int64(args[0].Bytes[index]) >> shift & (1<<width - 1)), nil
	})
}

func setBitField(width int64) builtin.Impl {
	return builtin.TextInto(func(dst []byte, _ *builtin.Site, args []vector.Value) ([]byte, error) {
		index, shift, err := locateBitField(args, width)
		switch {
		case err != nil:
			return nil, err
		case width == 1 && args[2].Word>>1 != 0:
			return nil, pgerr.New(pgerr.InvalidParameterValue, "new bit must be 0 or 1")
		}
		result := append(dst, args[0].Bytes...)
		target := &result[len(dst)+int(index)]
		*target = *target&^(byte(1<<width-1)<<shift) | byte(args[2].Word<<shift)
		return result, nil
	})
}

func convertEncoding(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
	switch strings.ToLower(args[1].Text()) {
	case "utf8", "utf-8", "utf_8", "unicode", "sql_ascii":
		return args[0], types.CheckEncoding(args[0].Bytes)
	}
	return vector.Null, pgerr.Unsupported(`encoding "%s"`, args[1].Bytes)
}
