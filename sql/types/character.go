package types

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

var (
	// Varchar is text with an optional limit on its characters.
	Varchar = define(Def{
		OID:      1043,
		ArrayOID: 1015,
		Name:     "varchar",
		SQLName:  "character varying",
		Kind:     vector.Bytes,
		Category: CategoryString,
		Size:     -1,
		Codec:    varcharCodec{},
	})
	// Bpchar is char(n). It is stored padded, and compares without its trailing spaces.
	Bpchar = define(Def{
		OID:      1042,
		ArrayOID: 1014,
		Name:     "bpchar",
		SQLName:  "character",
		Kind:     vector.Bytes,
		Category: CategoryString,
		Size:     -1,
		Codec:    bpcharCodec{},
	})
	// Name is an identifier, cut to MaxNameLength.
	Name = define(Def{OID: 19, ArrayOID: 1003, Name: "name", Kind: vector.Bytes, Category: CategoryString, Size: 64, Codec: nameCodec{}})
	// Char is the one-byte "char". Its words are 0 to 255.
	Char = define(Def{OID: 18, ArrayOID: 1002, Name: "char", SQLName: `"char"`, Category: CategoryInternal, Size: 1, Codec: charCodec{}})
)

const (
	// MaxNameLength is the most bytes in an identifier.
	MaxNameLength = 63
	maxCharacters = 10 << 20
)

// CharOffset returns the offset of the character after the first n, or len(text) if there is none.
func CharOffset(text []byte, n int) int {
	if n >= len(text) {
		return len(text)
	}
	for i, b := range text {
		if utf8.RuneStart(b) {
			if n <= 0 {
				return i
			}
			n--
		}
	}
	return len(text)
}

// TrimPadding removes the trailing spaces of a Bpchar.
func TrimPadding(text []byte) []byte {
	const blanks = "        " // padding is often most of a value
	for len(text) >= len(blanks) && string(text[len(text)-len(blanks):]) == blanks {
		text = text[:len(text)-len(blanks)]
	}
	for len(text) > 0 && text[len(text)-1] == ' ' {
		text = text[:len(text)-1]
	}
	return text
}

func lengthModifier(name string, args []int64) (int32, error) {
	switch {
	case len(args) != 1:
		return 0, pgerr.New(pgerr.InvalidParameterValue, "invalid type modifier")
	case args[0] < 1:
		return 0, pgerr.New(pgerr.InvalidParameterValue, "length for type %s must be at least 1", name)
	case args[0] > maxCharacters:
		return 0, pgerr.New(pgerr.InvalidParameterValue, "length for type %s cannot exceed %d", name, maxCharacters)
	}
	return int32(args[0]) + modifierBias, nil
}

// cutToLength drops the characters beyond a modifier's limit. Only an explicit cast may drop more than spaces.
func cutToLength(v vector.Value, mod int32, explicit bool, spell func(int32) string) (vector.Value, error) {
	if mod < modifierBias {
		return v, nil
	}
	end := CharOffset(v.Bytes, int(mod-modifierBias))
	if !explicit && len(TrimPadding(v.Bytes[end:])) > 0 {
		return vector.Null, pgerr.New(pgerr.StringDataRightTruncation, "value too long for type %s", spell(mod))
	}
	return vector.BytesValue(v.Bytes[:end]), nil
}

type varcharCodec struct{ textCodec }

func (varcharCodec) Modifier(args []int64) (int32, error) { return lengthModifier("varchar", args) }

func (varcharCodec) Spell(mod int32) string {
	return fmt.Sprintf("character varying(%d)", mod-modifierBias)
}

func (c varcharCodec) Fit(v vector.Value, mod int32, explicit bool) (vector.Value, error) {
	return cutToLength(v, mod, explicit, c.Spell)
}

func (c varcharCodec) ParseText(text []byte, t Type, _ *Format) (vector.Value, error) {
	return c.Fit(vector.BytesValue(text), t.Mod, false)
}

// bpcharCodec does not embed textCodec, which would make it Bytewise.
type bpcharCodec struct{}

func (bpcharCodec) Normalize(text []byte) []byte { return TrimPadding(text) }

func (bpcharCodec) Compare(a, b vector.Value) int {
	return bytes.Compare(TrimPadding(a.Bytes), TrimPadding(b.Bytes))
}

func (bpcharCodec) AppendKey(dst []byte, v vector.Value) []byte {
	return AppendBytesKey(dst, TrimPadding(v.Bytes))
}

func (bpcharCodec) Modifier(args []int64) (int32, error) { return lengthModifier("char", args) }

func (bpcharCodec) Spell(mod int32) string { return fmt.Sprintf("character(%d)", mod-modifierBias) }

var spaces = bytes.Repeat([]byte{' '}, 256)

func (c bpcharCodec) Fit(v vector.Value, mod int32, explicit bool) (vector.Value, error) {
	v, err := cutToLength(v, mod, explicit, c.Spell)
	switch missing := int(mod-modifierBias) - utf8.RuneCount(v.Bytes); {
	case err != nil || missing <= 0:
	case missing > len(spaces):
		v.Bytes = slices.Concat(v.Bytes, bytes.Repeat(spaces[:1], missing))
	case len(v.Bytes) == 0:
		v.Bytes = spaces[:missing:missing]
	default:
		v.Bytes = slices.Concat(v.Bytes, spaces[:missing])
	}
	return v, err
}

func (c bpcharCodec) ParseText(text []byte, t Type, _ *Format) (vector.Value, error) {
	return c.Fit(vector.BytesValue(text), t.Mod, false)
}

func (bpcharCodec) AppendText(dst []byte, v vector.Value, _ Type, _ *Format) []byte {
	return append(dst, v.Bytes...)
}

func (bpcharCodec) ParseBinary(data []byte, t Type) (vector.Value, error) {
	return textCodec{}.ParseBinary(data, t)
}

func (bpcharCodec) AppendBinary(dst []byte, v vector.Value, _ Type) []byte {
	return append(dst, v.Bytes...)
}

type nameCodec struct{ textCodec }

func (nameCodec) ParseText(text []byte, _ Type, _ *Format) (vector.Value, error) {
	end := min(len(text), MaxNameLength)
	for end > 0 && end < len(text) && !utf8.RuneStart(text[end]) {
		end--
	}
	return vector.BytesValue(text[:end]), nil
}

func (c nameCodec) ParseBinary(data []byte, t Type) (vector.Value, error) {
	if len(data) > MaxNameLength {
		return vector.Null, pgerr.New(pgerr.NameTooLong, "identifier too long").
			WithDetail("Identifier must be less than %d characters.", MaxNameLength+1)
	}
	return c.textCodec.ParseBinary(data, t)
}

type charCodec struct{ intCodec }

func (charCodec) ParseText(text []byte, _ Type, _ *Format) (vector.Value, error) {
	if b, ok := octalEscape(text); ok && len(text) == octalEscapeLength {
		return vector.IntValue(int64(b)), nil
	}
	if len(text) == 0 {
		return vector.IntValue(0), nil
	}
	return vector.IntValue(int64(text[0])), nil
}

func (charCodec) AppendText(dst []byte, v vector.Value, _ Type, _ *Format) []byte {
	switch {
	case v.Word == 0:
		return dst
	case v.Word >= utf8.RuneSelf:
		return strconv.AppendInt(append(dst, '\\'), v.Word, 8)
	}
	return append(dst, byte(v.Word))
}

func (c charCodec) ParseBinary(data []byte, t Type) (vector.Value, error) {
	v, err := c.intCodec.ParseBinary(data, t)
	v.Word &= 0xff
	return v, err
}
