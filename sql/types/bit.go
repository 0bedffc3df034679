package types

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"unicode/utf8"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// CategoryBits holds bit and bit varying.
const CategoryBits Category = 'V'

// The bit strings. A value is its binary form: the number of bits, and then the bits, padded with zeros.
var (
	Bit    = define(Def{OID: 1560, ArrayOID: 1561, Name: "bit", Kind: vector.Bytes, Category: CategoryBits, Size: -1, Codec: bitCodec{}})
	Varbit = define(Def{
		OID:       1562,
		ArrayOID:  1563,
		Name:      "varbit",
		SQLName:   "bit varying",
		Kind:      vector.Bytes,
		Category:  CategoryBits,
		Preferred: true,
		Size:      -1,
		Codec:     bitCodec{varying: true},
	})
)

// Bits is a value of a bit string type.
type Bits []byte

const (
	bitsHeader = 4
	// MaxBits is the length of the longest bit string.
	MaxBits = math.MaxInt32 - 7
)

// NewBits returns n zeros.
func NewBits(n int) Bits {
	b := make(Bits, bitsHeader+(n+7)/8)
	binary.BigEndian.PutUint32(b, uint32(n))
	return b
}

// Len is the number of bits.
func (b Bits) Len() int { return int(binary.BigEndian.Uint32(b)) }

// Packed returns the bytes that hold the bits. One that changes them calls Trim afterwards.
func (b Bits) Packed() []byte { return b[bitsHeader:] }

// Trim clears the padding, and returns the value.
func (b Bits) Trim() vector.Value {
	if spare := -b.Len() & 7; spare > 0 {
		b[len(b)-1] &= 0xff << spare
	}
	return vector.BytesValue(b)
}

// At returns bit i, counted from the left.
func (b Bits) At(i int) byte { return b[bitsHeader+i/8] >> (7 - i%8) & 1 }

// Set gives bit i a value of 0 or 1.
func (b Bits) Set(i int, bit byte) {
	place := &b[bitsHeader+i/8]
	*place = *place&^(0x80>>(i%8)) | bit<<(7-i%8)
}

// Copy puts n bits of src, starting at from, in b, starting at to.
func (b Bits) Copy(to int, src Bits, from, n int) {
	for i := range n {
		b.Set(to+i, src.At(from+i))
	}
}

// ErrBitsTooLong refuses a string of more than MaxBits.
var ErrBitsTooLong = pgerr.New(pgerr.ProgramLimitExceeded, "bit string length exceeds the maximum allowed (%d)", MaxBits)

type bitCodec struct{ varying bool }

func (c bitCodec) ParseText(text []byte, t Type, _ *Format) (vector.Value, error) {
	width, kind := 1, "binary"
	if len(text) > 0 && text[0]|0x20 == 'x' {
		width, kind, text = 4, "hexadecimal", text[1:]
	} else if len(text) > 0 && text[0]|0x20 == 'b' {
		text = text[1:]
	}
	if len(text)*width > MaxBits {
		return vector.Null, ErrBitsTooLong
	}
	b := NewBits(len(text) * width)
	for i, char := range text {
		digit := hexDigit(char)
		if digit >= 1<<width {
			r, _ := utf8.DecodeRune(text[i:])
			return vector.Null, pgerr.New(pgerr.InvalidTextRepresentation, `"%c" is not a valid %s digit`, r, kind)
		}
		b.Packed()[i*width/8] |= digit << (8 - width - i*width%8)
	}
	return c.Fit(vector.BytesValue(b), t.Mod, false)
}

func (bitCodec) AppendText(dst []byte, v vector.Value, _ Type, _ *Format) []byte {
	b := Bits(v.Bytes)
	for i := range b.Len() {
		dst = append(dst, '0'+b.At(i))
	}
	return dst
}

func (c bitCodec) ParseBinary(data []byte, t Type) (vector.Value, error) {
	if len(data) < bitsHeader {
		return vector.Null, checkLength(data, bitsHeader)
	}
	n := Bits(data).Len()
	if n > MaxBits {
		return vector.Null, pgerr.New(pgerr.InvalidBinaryRepresentation, "invalid length in external bit string")
	} else if err := checkLength(data, bitsHeader+(n+7)/8); err != nil {
		return vector.Null, err
	}
	return c.Fit(append(Bits{}, data...).Trim(), t.Mod, false)
}

func (bitCodec) AppendBinary(dst []byte, v vector.Value, _ Type) []byte {
	return append(dst, v.Bytes...)
}

func (bitCodec) Compare(a, b vector.Value) int {
	x, y := Bits(a.Bytes), Bits(b.Bytes)
	return cmp.Or(byteOrder{}.Compare(vector.BytesValue(x.Packed()), vector.BytesValue(y.Packed())), cmp.Compare(x.Len(), y.Len()))
}

func (bitCodec) AppendKey(dst []byte, v vector.Value) []byte {
	return append(AppendBytesKey(dst, Bits(v.Bytes).Packed()), v.Bytes[:bitsHeader]...)
}

func (c bitCodec) Modifier(args []int64) (int32, error) {
	name := "bit"
	if c.varying {
		name = "varbit"
	}
	if len(args) == 1 && args[0] > 8*maxCharacters {
		return 0, pgerr.New(pgerr.InvalidParameterValue, "length for type %s cannot exceed %d", name, 8*maxCharacters)
	} else if len(args) == 1 && args[0] > 0 {
		return int32(args[0]), nil
	}
	return lengthModifier(name, args)
}

func (c bitCodec) Spell(mod int32) string {
	if c.varying {
		return fmt.Sprintf("bit varying(%d)", mod)
	}
	return fmt.Sprintf("bit(%d)", mod)
}

func (c bitCodec) Fit(v vector.Value, mod int32, explicit bool) (vector.Value, error) {
	switch n := Bits(v.Bytes).Len(); {
	case mod <= 0 || n == int(mod) || c.varying && n < int(mod):
		return v, nil
	case explicit:
		fitted := NewBits(int(mod))
		copy(fitted.Packed(), Bits(v.Bytes).Packed())
		return fitted.Trim(), nil
	case c.varying:
		return vector.Null, pgerr.New(pgerr.StringDataRightTruncation, "bit string too long for type %s", c.Spell(mod))
	default:
		return vector.Null, pgerr.New(pgerr.StringDataLengthMismatch, "bit string length %d does not match type %s", n, c.Spell(mod))
	}
}
