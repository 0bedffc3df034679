package types

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"strconv"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// The types of transaction IDs, and of snapshots in terms of them.
var (
	// XID8 words are never negative, since no ID reaches 2^63.
	XID8         = define(Def{OID: 5069, ArrayOID: 271, Name: "xid8", Category: CategoryUser, Size: 8, Codec: xid8Codec{}})
	PgSnapshot   = defineSnapshot(5038, 5039, "pg_snapshot")
	TxidSnapshot = defineSnapshot(2970, 2949, "txid_snapshot")
)

func defineSnapshot(oid, array OID, name string) Type {
	return define(Def{OID: oid, ArrayOID: array, Name: name, Kind: vector.Bytes, Category: CategoryUser, Size: -1, Codec: snapshotCodec{}})
}

var errHugeXID = pgerr.Unsupported("an xid8 of 2^63 or more")

type xid8Codec struct{ intCodec }

func (xid8Codec) ParseText(text []byte, t Type, _ *Format) (vector.Value, error) {
	n, err := strconv.ParseUint(string(bytes.Trim(text, whitespace)), 0, 64)
	if err != nil {
		return vector.Null, errInvalidText(t, text)
	} else if n > math.MaxInt64 {
		return vector.Null, errHugeXID
	}
	return vector.IntValue(int64(n)), nil
}

func (c xid8Codec) ParseBinary(data []byte, t Type) (vector.Value, error) {
	v, err := c.intCodec.ParseBinary(data, t)
	if v.Word < 0 {
		return vector.Null, errHugeXID
	}
	return v, err
}

// Snapshot is a pg_snapshot or a txid_snapshot. It is held in its binary form.
type Snapshot struct {
	Xmin, Xmax int64
	InProgress []int64 // ascending
}

const snapshotHeader = 20

// ReadSnapshot decodes a value.
func ReadSnapshot(v vector.Value) Snapshot {
	word := func(at int) int64 { return int64(binary.BigEndian.Uint64(v.Bytes[at:])) }
	s := Snapshot{Xmin: word(4), Xmax: word(12)}
	for at := snapshotHeader; at < len(v.Bytes); at += 8 {
		s.InProgress = append(s.InProgress, word(at))
	}
	return s
}

// Value encodes it.
func (s Snapshot) Value() vector.Value {
	data := binary.BigEndian.AppendUint32(nil, uint32(len(s.InProgress)))
	for _, id := range append([]int64{s.Xmin, s.Xmax}, s.InProgress...) {
		data = binary.BigEndian.AppendUint64(data, uint64(id))
	}
	return vector.BytesValue(data)
}

// checked is Value for input, which may repeat an ID.
func (s Snapshot) checked() (v vector.Value, valid bool) {
	s.InProgress = slices.Compact(s.InProgress)
	n := len(s.InProgress)
	return s.Value(), s.Xmin > 0 && s.Xmin <= s.Xmax && slices.IsSorted(s.InProgress) &&
		(n == 0 || s.InProgress[0] >= s.Xmin && s.InProgress[n-1] < s.Xmax)
}

type snapshotCodec struct{}

func (snapshotCodec) ParseText(text []byte, _ Type, _ *Format) (vector.Value, error) {
	parts := bytes.SplitN(text, []byte{':'}, 3)
	valid := len(parts) == 3
	number := func(digits []byte) int64 {
		n, err := strconv.ParseInt(string(digits), 10, 64)
		valid = valid && err == nil
		return n
	}
	if valid {
		s := Snapshot{Xmin: number(parts[0]), Xmax: number(parts[1])}
		for rest := parts[2]; len(rest) > 0; {
			var digits []byte
			digits, rest, _ = bytes.Cut(rest, []byte{','})
			s.InProgress = append(s.InProgress, number(digits))
		}
		if v, ordered := s.checked(); valid && ordered {
			return v, nil
		}
	}
	return vector.Null, errInvalidText(PgSnapshot, text)
}

func (snapshotCodec) AppendText(dst []byte, v vector.Value, _ Type, _ *Format) []byte {
	s := ReadSnapshot(v)
	dst = append(strconv.AppendInt(dst, s.Xmin, 10), ':')
	dst = append(strconv.AppendInt(dst, s.Xmax, 10), ':')
	for i, id := range s.InProgress {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = strconv.AppendInt(dst, id, 10)
	}
	return dst
}

func (snapshotCodec) ParseBinary(data []byte, _ Type) (vector.Value, error) {
	if len(data) >= snapshotHeader && int64(len(data)) == snapshotHeader+8*int64(binary.BigEndian.Uint32(data)) {
		if v, valid := ReadSnapshot(vector.BytesValue(data)).checked(); valid {
			return v, nil
		}
	}
	return vector.Null, pgerr.New(pgerr.InvalidBinaryRepresentation, "invalid external pg_snapshot data")
}

func (snapshotCodec) AppendBinary(dst []byte, v vector.Value, _ Type) []byte {
	return append(dst, v.Bytes...)
}
