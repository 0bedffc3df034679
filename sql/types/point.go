package types

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// CategoryGeometric holds point.
const CategoryGeometric Category = 'G'

// Point is held as its binary form: two doubles. It has no order.
var Point = define(Def{OID: 600, ArrayOID: 1017, Name: "point", Kind: vector.Bytes, Category: CategoryGeometric, Size: 16, Codec: pointCodec{}})

// PointValue returns a point.
func PointValue(x, y float64) vector.Value {
	return vector.BytesValue(appendCoordinate(appendCoordinate(make([]byte, 0, 16), x), y))
}

func appendCoordinate(dst []byte, f float64) []byte {
	if math.IsNaN(f) {
		return binary.BigEndian.AppendUint64(dst, quietNaN)
	}
	return binary.BigEndian.AppendUint64(dst, math.Float64bits(f))
}

// ReadPoint is the reverse of PointValue.
func ReadPoint(v vector.Value) (x, y float64) {
	return math.Float64frombits(binary.BigEndian.Uint64(v.Bytes)), math.Float64frombits(binary.BigEndian.Uint64(v.Bytes[8:]))
}

type pointCodec struct{}

func (pointCodec) ParseText(text []byte, t Type, _ *Format) (vector.Value, error) {
	pair := bytes.Trim(text, whitespace)
	if n := len(pair); n > 1 && pair[0] == '(' && pair[n-1] == ')' {
		pair = pair[1 : n-1]
	}
	var coordinates [2]float64
	x, y, _ := bytes.Cut(pair, []byte{','})
	for i, number := range [][]byte{x, y} {
		v, err := Float8.ParseText(number, nil)
		if pgerr.Is(err, pgerr.NumericValueOutOfRange) {
			return vector.Null, err
		} else if err != nil {
			return vector.Null, errInvalidText(t, text)
		}
		coordinates[i] = v.Float()
	}
	return PointValue(coordinates[0], coordinates[1]), nil
}

func (pointCodec) AppendText(dst []byte, v vector.Value, _ Type, f *Format) []byte {
	x, y := ReadPoint(v)
	dst = Float8.AppendText(append(dst, '('), vector.FloatValue(x), f)
	return append(Float8.AppendText(append(dst, ','), vector.FloatValue(y), f), ')')
}

func (pointCodec) ParseBinary(data []byte, t Type) (vector.Value, error) {
	return vector.BytesValue(data), checkSize(data, t)
}

func (pointCodec) AppendBinary(dst []byte, v vector.Value, _ Type) []byte {
	return append(dst, v.Bytes...)
}
