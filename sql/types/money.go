package types

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"strconv"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// Money is a number of cents. It is written as in the locale C: -$1,234.50.
var Money = define(Def{OID: 790, ArrayOID: 791, Name: "money", Category: CategoryNumeric, Size: 8, Codec: moneyCodec{}})

type moneyCodec struct{ wordOrder }

func (moneyCodec) ParseText(text []byte, t Type, _ *Format) (vector.Value, error) {
	skipSymbol := func(text []byte) []byte {
		return bytes.TrimLeft(bytes.TrimPrefix(bytes.TrimLeft(text, whitespace), []byte("$")), whitespace)
	}
	rest, negative := skipSymbol(text), false
	if len(rest) > 0 && (rest[0] == '-' || rest[0] == '(' || rest[0] == '+') {
		rest, negative = rest[1:], rest[0] != '+'
	}
	digits, rest := cutCents(skipSymbol(rest))
	cents, err := strconv.ParseUint(string(digits), 10, 64)
	if len(rest) > 0 && rest[0]-'5' < 5 && cents < math.MaxUint64 {
		cents++
	}
	rest = bytes.TrimLeft(rest, "0123456789")
	negative = negative || bytes.ContainsRune(rest, '-')
	switch {
	case err != nil || cents > math.MaxInt64+uint64(vector.BoolWord(negative)):
		return vector.Null, pgerr.New(pgerr.NumericValueOutOfRange, `value "%s" is out of range for type money`, text)
	case len(bytes.Trim(rest, whitespace+")-+$")) > 0:
		return vector.Null, errInvalidText(t, text)
	case negative:
		cents = -cents
	}
	return vector.IntValue(int64(cents)), nil
}

// cutCents reads a number as far as its second decimal, and returns its digits in cents.
func cutCents(text []byte) (digits, rest []byte) {
	missing, pointed := 2, false
	for ; len(text) > 0; text = text[1:] {
		if c := text[0]; c-'0' < 10 && missing > 0 {
			digits, missing = append(digits, c), missing-int(vector.BoolWord(pointed))
		} else if c == '.' && !pointed {
			pointed = true
		} else if c != ',' {
			break
		}
	}
	return append(digits, "00"[:missing]...), text
}

func (moneyCodec) AppendText(dst []byte, v vector.Value, _ Type, _ *Format) []byte {
	cents := uint64(v.Word)
	if v.Word < 0 {
		dst, cents = append(dst, '-'), -cents
	}
	dst = append(dst, '$')
	whole := strconv.FormatUint(cents/100, 10)
	for i := range len(whole) {
		if i > 0 && (len(whole)-i)%3 == 0 {
			dst = append(dst, ',')
		}
		dst = append(dst, whole[i])
	}
	return fmt.Appendf(dst, ".%02d", cents%100)
}

func (moneyCodec) ParseBinary(data []byte, t Type) (vector.Value, error) {
	if err := checkSize(data, t); err != nil {
		return vector.Null, err
	}
	return vector.IntValue(int64(binary.BigEndian.Uint64(data))), nil
}

func (moneyCodec) AppendBinary(dst []byte, v vector.Value, _ Type) []byte {
	return binary.BigEndian.AppendUint64(dst, uint64(v.Word))
}
