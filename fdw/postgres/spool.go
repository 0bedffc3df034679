package postgres

import (
	"os"
	"slices"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// spool is a queue of byte strings. Those that do not fit its budget of memory go to a temporary file.
type spool struct {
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

func (s *spool) empty() bool { return len(s.pieces) == 0 }

// push adds a copy of data, which is not empty.
func (s *spool) push(data []byte) (err error) {
	if size := int64(len(data)); size <= s.budget {
		s.budget -= size
		s.pieces = append(s.pieces, piece{data: slices.Clone(data)})
		return nil
	}
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "tributary-spool"); err != nil {
			return pgerr.TempFile(err)
		}
		_ = os.Remove(s.file.Name()) // so that no crash leaves it behind
	}
	if _, err := s.file.WriteAt(data, s.written); err != nil {
		return pgerr.TempFile(err)
	}
	s.pieces = append(s.pieces, piece{offset: s.written, size: len(data)})
	s.written += int64(len(data))
	return nil
}

// pop removes the oldest string. It may use buffer's memory.
func (s *spool) pop(buffer []byte) ([]byte, error) {
	p := s.pieces[0]
	s.pieces[0], s.pieces = piece{}, s.pieces[1:]
	if p.data != nil {
		s.budget += int64(len(p.data))
		return p.data, nil
	}
	buffer = slices.Grow(buffer[:0], p.size)[:p.size]
	if _, err := s.file.ReadAt(buffer, p.offset); err != nil {
		return nil, pgerr.TempFile(err)
	}
	return buffer, nil
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close()
	}
	*s = spool{}
}
