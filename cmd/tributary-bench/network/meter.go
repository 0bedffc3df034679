package network

import (
	"encoding/binary"
	"io"
	"sync/atomic"
)

// Meter counts the answers and the rows that servers send.
type Meter struct{ Answers, Rows atomic.Int64 }

// tap follows the messages of one connection.
type tap struct {
	*Meter
	unread []byte
}

// newTap may be called on nil.
func (m *Meter) newTap() io.Writer {
	if m == nil {
		return io.Discard
	}
	return &tap{Meter: m}
}

func (t *tap) Write(data []byte) (int, error) {
	const header = 5
	for t.unread = append(t.unread, data...); len(t.unread) >= header && int(binary.BigEndian.Uint32(t.unread[1:])) < len(t.unread); {
		switch t.unread[0] {
		case 'Z':
			t.Answers.Add(1)
		case 'D':
			t.Rows.Add(1)
		}
		t.unread = t.unread[1+binary.BigEndian.Uint32(t.unread[1:]):]
	}
	return len(data), nil
}
