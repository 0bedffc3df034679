package types

import (
	"cmp"
	"fmt"

	"github.com/tributarydb/tributary/sql/datetime"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// Interval is a length of time; datetime.DecodeInterval reads its bytes. Equal intervals may differ
// in them, as 1 day and 24 hours do. Its modifier also guides parsing, so a literal is parsed with it.
var Interval = define(Def{OID: 1186, ArrayOID: 1187, Name: "interval",
	Kind: vector.Bytes, Category: CategoryTimespan, Preferred: true, Size: 16, Codec: intervalCodec{}})

type intervalCodec struct{}

// An interval's modifier is its range above its precision.
const (
	intervalRangeShift  = 16
	noIntervalPrecision = 1<<intervalRangeShift - 1
)

func splitIntervalMod(mod int32) (datetime.Range, int) {
	return datetime.Range(mod>>intervalRangeShift) & datetime.FullRange, int(mod & noIntervalPrecision)
}

var intervalRanges = map[datetime.Range]string{
	datetime.FullRange:   "",
	datetime.RangeYear:   " year",
	datetime.RangeMonth:  " month",
	datetime.RangeDay:    " day",
	datetime.RangeHour:   " hour",
	datetime.RangeMinute: " minute",
	datetime.RangeSecond: " second",

	datetime.RangeYear | datetime.RangeMonth:    " year to month",
	datetime.RangeDay | datetime.RangeHour:      " day to hour",
	datetime.RangeHour | datetime.RangeMinute:   " hour to minute",
	datetime.RangeMinute | datetime.RangeSecond: " minute to second",

	datetime.RangeDay | datetime.RangeHour | datetime.RangeMinute:                        " day to minute",
	datetime.RangeHour | datetime.RangeMinute | datetime.RangeSecond:                     " hour to second",
	datetime.RangeDay | datetime.RangeHour | datetime.RangeMinute | datetime.RangeSecond: " day to second",
}

var errIntervalModifier = pgerr.New(pgerr.InvalidParameterValue, "invalid INTERVAL type modifier")

// Modifier takes what the grammar gives: a range, then perhaps a precision.
func (intervalCodec) Modifier(args []int64) (int32, error) {
	if len(args) != 1 && len(args) != 2 {
		return 0, errIntervalModifier
	}
	r := datetime.Range(args[0])
	switch _, ok := intervalRanges[r]; {
	case !ok || int64(r) != args[0]:
		return 0, errIntervalModifier
	case len(args) == 1 && r == datetime.FullRange:
		return NoMod, nil
	case len(args) == 1:
		return int32(r)<<intervalRangeShift | noIntervalPrecision, nil
	case args[1] < 0:
		return 0, pgerr.New(pgerr.InvalidParameterValue, "INTERVAL(%d) precision must not be negative", args[1])
	}
	return int32(r)<<intervalRangeShift | int32(min(args[1], datetime.MaxPrecision)), nil
}

func (intervalCodec) Spell(mod int32) string {
	r, precision := splitIntervalMod(mod)
	if precision == noIntervalPrecision {
		return "interval" + intervalRanges[r]
	}
	return fmt.Sprintf("interval%s(%d)", intervalRanges[r], precision)
}

func (intervalCodec) Fit(v vector.Value, mod int32, _ bool) (vector.Value, error) {
	if mod == NoMod {
		return v, nil
	}
	return fitInterval(datetime.DecodeInterval(v.Bytes), mod)
}

func fitInterval(iv datetime.Interval, mod int32) (vector.Value, error) {
	iv, err := iv.Fit(splitIntervalMod(mod))
	return vector.BytesValue(iv.AppendBinary(make([]byte, 0, 16))), err
}

func (intervalCodec) ParseText(text []byte, t Type, f *Format) (vector.Value, error) {
	r, _ := splitIntervalMod(t.Mod)
	iv, err := datetime.ParseInterval(vector.BytesValue(text).Text(), r, f.Time.IntervalStyle)
	if err != nil {
		return vector.Null, err
	}
	return fitInterval(iv, t.Mod)
}

func (intervalCodec) AppendText(dst []byte, v vector.Value, _ Type, f *Format) []byte {
	return datetime.DecodeInterval(v.Bytes).AppendText(dst, f.Time.IntervalStyle)
}

func (c intervalCodec) ParseBinary(data []byte, t Type) (vector.Value, error) {
	if err := checkSize(data, t); err != nil {
		return vector.Null, err
	}
	return c.Fit(vector.BytesValue(data), t.Mod, false)
}

func (intervalCodec) AppendBinary(dst []byte, v vector.Value, _ Type) []byte {
	return append(dst, v.Bytes...)
}

func (intervalCodec) Compare(a, b vector.Value) int {
	aDays, aMicros := datetime.DecodeInterval(a.Bytes).Span()
	bDays, bMicros := datetime.DecodeInterval(b.Bytes).Span()
	return cmp.Or(cmp.Compare(aDays, bDays), cmp.Compare(aMicros, bMicros))
}

func (intervalCodec) AppendKey(dst []byte, v vector.Value) []byte {
	days, micros := datetime.DecodeInterval(v.Bytes).Span()
	return appendWordKey(appendWordKey(dst, days), micros)
}
