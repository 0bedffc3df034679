// Package spool holds the rows of results and of writes that must wait.
//
// It is not offered as API.
package spool

import (
	"os"
	"slices"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// Queue is a queue of byte strings. Those that do not fit its budget of memory go to a temporary file.
type Queue struct {
	budget  int64
	pieces  []piece
	file    *os.File
	written int64
}

// piece is in data, or else in the file.
type piece struct {
	data   []byte
	offset int64
	size   int
}

// New returns an empty queue that may keep so many bytes in memory.
func New(budget int64) Queue { return Queue{budget: budget} }

// Empty reports whether there is nothing to pop.
func (q *Queue) Empty() bool { return len(q.pieces) == 0 }

// Push adds a copy of data, which is not empty.
func (q *Queue) Push(data []byte) (err error) {
	if size := int64(len(data)); size <= q.budget {
		q.budget -= size
		q.pieces = append(q.pieces, piece{data: slices.Clone(data)})
		return nil
	}
	if q.file == nil {
		if q.file, err = os.CreateTemp("", "tributary-spool"); err != nil {
			return pgerr.TempFile(err)
		}
		_ = os.Remove(q.file.Name()) // so that no crash leaves it behind
	}
	if _, err := q.file.WriteAt(data, q.written); err != nil {
		return pgerr.TempFile(err)
	}
	q.pieces = append(q.pieces, piece{offset: q.written, size: len(data)})
	q.written += int64(len(data))
	return nil
}

// Pop removes the oldest string. It may use buffer's memory.
func (q *Queue) Pop(buffer []byte) ([]byte, error) {
	p := q.pieces[0]
	q.pieces[0], q.pieces = piece{}, q.pieces[1:]
	if p.data != nil {
		q.budget += int64(len(p.data))
		return p.data, nil
	}
	buffer = slices.Grow(buffer[:0], p.size)[:p.size]
	if _, err := q.file.ReadAt(buffer, p.offset); err != nil {
		return nil, pgerr.TempFile(err)
	}
	return buffer, nil
}

// Close drops what it holds.
func (q *Queue) Close() {
	if q.file != nil {
		_ = q.file.Close()
	}
	*q = Queue{}
}
