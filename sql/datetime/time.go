package datetime

import "encoding/binary"

// Timetz is a time of day with an offset.
type Timetz struct {
	Time   int64
	Offset int
}

// DecodeTimetz reads the 12 bytes that AppendBinary writes.
func DecodeTimetz(b []byte) Timetz {
	return Timetz{int64(binary.BigEndian.Uint64(b)), -int(int32(binary.BigEndian.Uint32(b[8:])))}
}

// AppendBinary writes the form used on the wire, in vectors and on disk. Its offset counts west.
func (t Timetz) AppendBinary(dst []byte) []byte {
	return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(dst, uint64(t.Time)), uint32(-t.Offset))
}

// UTC is the time at Greenwich, which may fall outside the day.
func (t Timetz) UTC() int64 { return t.Time - int64(t.Offset)*Second }

// ValidOffset reports whether the offset is one that input accepts.
func (t Timetz) ValidOffset() bool { return abs(int64(t.Offset)) < (maxOffsetHours+1)*3600 }

// In moves t to the offset that a zone has at the instant now.
func (t Timetz) In(zone *Zone, now int64) Timetz {
	_, offset := wallOf(now, zone)
	return Timetz{AddToTime(t.UTC(), int64(offset)*Second), offset}
}

// On returns the instant of t on a date.
func (t Timetz) On(date int64) (int64, error) {
	if !FiniteDate(date) {
		return Midnight(date, nil)
	}
	ts, err := wall{date, t.Time}.atOffset(t.Offset)
	if err != nil {
		return 0, errDateForTimestamp
	}
	return ts, nil
}

// TimeOf returns the time of day of a finite timestamp in a zone.
func TimeOf(ts int64, zone *Zone) Timetz {
	w, offset := wallOf(ts, zone)
	return Timetz{w.time, offset}
}

// TimeToday gives a time the offset that it has today in the session's zone.
func (f *Format) TimeToday(time int64) Timetz {
	return Timetz{time, f.Zone.offsetFor(wall{f.Today(), time}.seconds())}
}

// AddToTime adds microseconds to a time, wrapping around midnight.
func AddToTime(time, micros int64) int64 {
	_, time = floorDivide(time+micros%Day, Day)
	return time
}
