package postgres

import (
	"encoding/binary"
	"math"
	"sync"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

// A row is named by its table and its place there. The place alone repeats if the remote table is itself partitioned.
const (
	rowIDExpression = "oidsend(tableoid) || tidsend(ctid)"
	oidSize         = 4
	tidSize         = 6
	tidBits         = 8 * tidSize
	tidOID          = 27
)

var rowIDOutput = output{local: types.Bytea, column: -1, isRowID: true}

// rowIDs fits a transaction's remote row names into 64 bits, by numbering their tables.
type rowIDs struct {
	mu      sync.Mutex
	numbers map[[oidSize]byte]int64
	tables  [][oidSize]byte
}

func (r *rowIDs) pack(name []byte) (int64, error) {
	if len(name) != oidSize+tidSize {
		return 0, errMalformed
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	table := [oidSize]byte(name)
	id, known := r.numbers[table]
	if !known {
		if id = int64(len(r.tables)); id > math.MaxInt16 {
			return 0, pgerr.New(pgerr.ProgramLimitExceeded, "a transaction cannot lock rows in more than %d tables of one server", id)
		}
		if r.numbers == nil {
			r.numbers = map[[oidSize]byte]int64{}
		}
		r.numbers[table], r.tables = id, append(r.tables, table)
	}
	for _, b := range name[oidSize:] {
		id = id<<8 | int64(b)
	}
	return id, nil
}

// unpack returns the binary forms of a row's tableoid and ctid.
func (r *rowIDs) unpack(id int64) (table [oidSize]byte, place [tidSize]byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var word [8]byte
	binary.BigEndian.PutUint64(word[:], uint64(id))
	return r.tables[id>>tidBits], [tidSize]byte(word[len(word)-tidSize:])
}
