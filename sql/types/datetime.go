package types

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/tributarydb/tributary/sql/datetime"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// The date and time types. Their words, and the bytes of a Timetz, are as package datetime defines them.
var (
	Date = define(Def{OID: 1082, ArrayOID: 1182, Name: "date",
		Kind: vector.Int, Category: CategoryDateTime, Size: 4, Codec: dateCodec{}})
	Time = define(Def{OID: 1083, ArrayOID: 1183, Name: "time", SQLName: "time without time zone",
		Kind: vector.Int, Category: CategoryDateTime, Size: 8, Codec: timeCodec{secondsPrecision: secondsPrecision{"time", false}}})
	Timetz = define(Def{OID: 1266, ArrayOID: 1270, Name: "timetz", SQLName: "time with time zone",
		Kind: vector.Bytes, Category: CategoryDateTime, Size: 12, Codec: timetzCodec{secondsPrecision{"time", true}}})
	Timestamp = define(Def{OID: 1114, ArrayOID: 1115, Name: "timestamp", SQLName: "timestamp without time zone",
		Kind: vector.Int, Category: CategoryDateTime, Size: 8, Codec: timestampCodec{secondsPrecision: secondsPrecision{"timestamp", false}}})
	Timestamptz = define(Def{OID: 1184, ArrayOID: 1185, Name: "timestamptz", SQLName: "timestamp with time zone", Preferred: true,
		Kind: vector.Int, Category: CategoryDateTime, Size: 8, Codec: timestampCodec{secondsPrecision: secondsPrecision{"timestamp", true}}})
)

type dateCodec struct{ wordOrder }

func (dateCodec) ParseText(text []byte, _ Type, f *Format) (vector.Value, error) {
	date, err := datetime.ParseDate(vector.BytesValue(text).Text(), &f.Time)
	return vector.IntValue(date), err
}

func (dateCodec) AppendText(dst []byte, v vector.Value, _ Type, f *Format) []byte {
	return datetime.AppendDate(dst, v.Word, &f.Time)
}

func (dateCodec) ParseBinary(data []byte, t Type) (vector.Value, error) {
	if err := checkSize(data, t); err != nil {
		return vector.Null, err
	}
	date := int64(int32(binary.BigEndian.Uint32(data)))
	if datetime.FiniteDate(date) && !datetime.ValidDate(date) {
		return vector.Null, datetime.ErrDateRange
	}
	return vector.IntValue(date), nil
}

func (dateCodec) AppendBinary(dst []byte, v vector.Value, _ Type) []byte {
	return binary.BigEndian.AppendUint32(dst, uint32(v.Word))
}

// secondsPrecision is the modifier of a time or a timestamp: the decimals of its seconds.
type secondsPrecision struct {
	name  string
	zoned bool
}

var errTimeModifier = pgerr.New(pgerr.InvalidParameterValue, "invalid type modifier")

func (p secondsPrecision) Modifier(args []int64) (int32, error) {
	if len(args) != 1 {
		return 0, errTimeModifier
	}
	if args[0] < 0 {
		spelled := map[bool]string{true: " WITH TIME ZONE"}[p.zoned]
		return 0, pgerr.New(pgerr.InvalidParameterValue, "%s(%d)%s precision must not be negative",
			strings.ToUpper(p.name), args[0], spelled)
	}
	return int32(min(args[0], datetime.MaxPrecision)), nil
}

func (p secondsPrecision) Spell(mod int32) string {
	if p.zoned {
		return fmt.Sprintf("%s(%d) with time zone", p.name, mod)
	}
	return fmt.Sprintf("%s(%d) without time zone", p.name, mod)
}

// microsCodec is what the types that are one count of microseconds share.
type microsCodec struct{ wordOrder }

func (microsCodec) AppendBinary(dst []byte, v vector.Value, _ Type) []byte {
	return binary.BigEndian.AppendUint64(dst, uint64(v.Word))
}

func (microsCodec) Fit(v vector.Value, mod int32, _ bool) (vector.Value, error) {
	if mod != NoMod && datetime.Finite(v.Word) {
		v.Word = datetime.RoundMicros(v.Word, int(mod))
	}
	return v, nil
}

type timestampCodec struct {
	microsCodec
	secondsPrecision
}

func (c timestampCodec) ParseText(text []byte, t Type, f *Format) (vector.Value, error) {
	parse := datetime.ParseTimestamp
	if c.zoned {
		parse = datetime.ParseTimestamptz
	}
	ts, err := parse(vector.BytesValue(text).Text(), &f.Time)
	if err != nil {
		return vector.Null, err
	}
	return c.Fit(vector.IntValue(ts), t.Mod, false)
}

func (c timestampCodec) AppendText(dst []byte, v vector.Value, _ Type, f *Format) []byte {
	if c.zoned {
		return datetime.AppendTimestamptz(dst, v.Word, &f.Time)
	}
	return datetime.AppendTimestamp(dst, v.Word, &f.Time)
}

func (c timestampCodec) ParseBinary(data []byte, t Type) (vector.Value, error) {
	if err := checkSize(data, t); err != nil {
		return vector.Null, err
	}
	ts := int64(binary.BigEndian.Uint64(data))
	if datetime.Finite(ts) && !datetime.ValidTimestamp(ts) {
		return vector.Null, datetime.ErrTimestampRange
	}
	return c.Fit(vector.IntValue(ts), t.Mod, false)
}

type timeCodec struct {
	microsCodec
	secondsPrecision
}

func (c timeCodec) ParseText(text []byte, t Type, f *Format) (vector.Value, error) {
	time, err := datetime.ParseTime(vector.BytesValue(text).Text(), &f.Time)
	if err != nil {
		return vector.Null, err
	}
	return c.Fit(vector.IntValue(time), t.Mod, false)
}

func (timeCodec) AppendText(dst []byte, v vector.Value, _ Type, _ *Format) []byte {
	return datetime.AppendTime(dst, v.Word)
}

func (c timeCodec) ParseBinary(data []byte, t Type) (vector.Value, error) {
	if err := checkBinaryTime(data, t); err != nil {
		return vector.Null, err
	}
	return c.Fit(vector.IntValue(int64(binary.BigEndian.Uint64(data))), t.Mod, false)
}

func checkBinaryTime(data []byte, t Type) error {
	if err := checkSize(data, t); err != nil {
		return err
	}
	if binary.BigEndian.Uint64(data) > uint64(datetime.Day) {
		return pgerr.New(pgerr.DatetimeFieldOverflow, "time out of range")
	}
	return nil
}

type timetzCodec struct{ secondsPrecision }

func (c timetzCodec) ParseText(text []byte, t Type, f *Format) (vector.Value, error) {
	time, err := datetime.ParseTimetz(vector.BytesValue(text).Text(), &f.Time)
	if err != nil {
		return vector.Null, err
	}
	return c.Fit(vector.BytesValue(time.AppendBinary(make([]byte, 0, t.Size))), t.Mod, false)
}

func (timetzCodec) AppendText(dst []byte, v vector.Value, _ Type, _ *Format) []byte {
	return datetime.DecodeTimetz(v.Bytes).AppendText(dst)
}

func (c timetzCodec) ParseBinary(data []byte, t Type) (vector.Value, error) {
	if err := checkBinaryTime(data, t); err != nil {
		return vector.Null, err
	}
	if !datetime.DecodeTimetz(data).ValidOffset() {
		return vector.Null, pgerr.New(pgerr.InvalidTimeZoneDisplacementValue, "time zone displacement out of range")
	}
	return c.Fit(vector.BytesValue(data), t.Mod, false)
}

func (timetzCodec) AppendBinary(dst []byte, v vector.Value, _ Type) []byte {
	return append(dst, v.Bytes...)
}

func (timetzCodec) Fit(v vector.Value, mod int32, _ bool) (vector.Value, error) {
	if mod == NoMod {
		return v, nil
	}
	t := datetime.DecodeTimetz(v.Bytes)
	t.Time = datetime.RoundMicros(t.Time, int(mod))
	return vector.BytesValue(t.AppendBinary(make([]byte, 0, len(v.Bytes)))), nil
}

// Compare orders equal instants from east to west.
func (timetzCodec) Compare(a, b vector.Value) int {
	x, y := datetime.DecodeTimetz(a.Bytes), datetime.DecodeTimetz(b.Bytes)
	return cmp.Or(cmp.Compare(x.UTC(), y.UTC()), cmp.Compare(y.Offset, x.Offset))
}

func (timetzCodec) AppendKey(dst []byte, v vector.Value) []byte {
	t := datetime.DecodeTimetz(v.Bytes)
	return appendWordKey(appendWordKey(dst, t.UTC()), -int64(t.Offset))
}
