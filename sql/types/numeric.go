package types

import (
	"encoding/binary"
	"fmt"

	"github.com/tributarydb/tributary/sql/decimal"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// Numeric is the exact decimal type. Package decimal computes with its values.
var Numeric = define(Def{
	OID:      1700,
	ArrayOID: 1231,
	Name:     "numeric",
	Kind:     vector.Decimal,
	Category: CategoryNumeric,
	Size:     -1,
	Codec:    numericCodec{},
})

type numericCodec struct{}

const (
	// modifierBias is added to the modifiers of numeric and of the character types.
	modifierBias = 4
	maxPrecision = 1000
)

// The sign field of the binary form.
const (
	signPositive = 0x0000
	signNegative = 0x4000
	signNaN      = 0xc000
	signInf      = 0xd000
	signNegInf   = 0xf000
)

func (numericCodec) Compare(a, b vector.Value) int { return decimal.Compare(a, b) }

func (numericCodec) AppendKey(dst []byte, v vector.Value) []byte { return decimal.AppendKey(dst, v) }

func (numericCodec) Modifier(args []int64) (int32, error) {
	var scale int64
	switch len(args) {
	case 1:
	case 2:
		scale = args[1]
	default:
		return 0, pgerr.New(pgerr.InvalidParameterValue, "invalid NUMERIC type modifier")
	}
	if args[0] < 1 || args[0] > maxPrecision {
		return 0, pgerr.New(pgerr.InvalidParameterValue, "NUMERIC precision %d must be between 1 and %d", args[0], maxPrecision)
	}
	if scale < -maxPrecision || scale > maxPrecision {
		return 0, pgerr.New(pgerr.InvalidParameterValue, "NUMERIC scale %d must be between %d and %d", scale, -maxPrecision, maxPrecision)
	}
	return int32(args[0]<<16|scale&0x7ff) + modifierBias, nil
}

// numericModifier decodes the modifier of numeric(precision, scale).
func numericModifier(mod int32) (precision, scale int) {
	mod -= modifierBias
	return int(mod >> 16), int(mod << 21 >> 21)
}

// HasOutlyingScale reports whether t is a numeric whose scale is negative or above its precision, as PostgreSQL allows from 15 on.
func HasOutlyingScale(t Type) bool {
	precision, scale := numericModifier(t.Mod)
	return t.Is(Numeric) && t.Mod != NoMod && (scale < 0 || scale > precision)
}

func (numericCodec) Spell(mod int32) string {
	precision, scale := numericModifier(mod)
	return fmt.Sprintf("numeric(%d,%d)", precision, scale)
}

func (numericCodec) Fit(v vector.Value, mod int32, _ bool) (vector.Value, error) {
	if mod < modifierBias {
		return v, nil
	}
	precision, scale := numericModifier(mod)
	return decimal.Fit(v, precision, scale)
}

func (c numericCodec) ParseText(text []byte, t Type, _ *Format) (vector.Value, error) {
	v, err := decimal.Parse(text)
	if err != nil {
		return v, err
	}
	return c.Fit(v, t.Mod, false)
}

func (numericCodec) AppendText(dst []byte, v vector.Value, _ Type, _ *Format) []byte {
	return decimal.Append(dst, v)
}

func (c numericCodec) ParseBinary(data []byte, t Type) (vector.Value, error) {
	const headerFields = 4
	field := func(i int) uint16 { return binary.BigEndian.Uint16(data[2*i:]) }
	invalid := func(part string) (vector.Value, error) {
		return vector.Null, pgerr.New(pgerr.InvalidBinaryRepresentation, `invalid %s in external "numeric" value`, part)
	}
	size := 2 * headerFields
	if len(data) >= size {
		size += 2 * int(field(0))
	}
	if err := checkLength(data, size); err != nil {
		return vector.Null, err
	}
	switch field(2) {
	case signNaN:
		return decimal.NaN, nil
	case signInf:
		return c.Fit(decimal.Inf, t.Mod, false)
	case signNegInf:
		return c.Fit(decimal.NegInf, t.Mod, false)
	case signPositive, signNegative:
	default:
		return invalid("sign")
	}
	if field(3) > decimal.MaxScale {
		return invalid("scale")
	}
	groups := make([]int16, 0, 8)
	for i := headerFields; i < size/2; i++ {
		if field(i) >= decimal.GroupBase {
			return invalid("digit")
		}
		groups = append(groups, int16(field(i)))
	}
	v, err := decimal.FromDigits(groups, int(int16(field(1))), int(field(3)), field(2) == signNegative)
	if err != nil {
		return v, err
	}
	return c.Fit(v, t.Mod, false)
}

func (numericCodec) AppendBinary(dst []byte, v vector.Value, _ Type) []byte {
	groups, weight, sign := make([]int16, 0, 8), 0, signPositive
	switch {
	case decimal.Finite(v):
		groups, weight = decimal.Digits(groups, v)
		if decimal.Sign(v) < 0 {
			sign = signNegative
		}
	case decimal.IsNaN(v):
		sign = signNaN
	case decimal.Sign(v) > 0:
		sign = signInf
	default:
		sign = signNegInf
	}
	scale := decimal.Scale(v)
	if sign == signInf || sign == signNegInf {
		scale = 0x20 // what PostgreSQL sends, and ignores
	}
	for _, field := range [...]int{len(groups), weight, sign, scale} {
		dst = binary.BigEndian.AppendUint16(dst, uint16(field))
	}
	for _, group := range groups {
		dst = binary.BigEndian.AppendUint16(dst, uint16(group))
	}
	return dst
}
