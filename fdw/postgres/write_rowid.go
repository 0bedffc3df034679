package postgres

import (
	"context"
	"encoding/binary"
	"math"
	"sync"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/tributarydb/tributary/fdw/postgres/sqlgen"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

// The parts of sqlgen.RowIDExpression.
const (
	oidSize     = 4
	tidSize     = 6
	tidBits     = 8 * tidSize
	tidOID      = 27
	tidArrayOID = 1010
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

// rowName is the binary forms of a row's tableoid and ctid.
type rowName struct {
	table [oidSize]byte
	place [tidSize]byte
}

func (r *rowIDs) name(id int64) (name rowName) {
	name.table, name.place = r.unpack(id)
	return name
}

// namesIn lists the rows of a queue's batch, each of which has some values and then its name.
func namesIn(batch []byte, values int) (names []rowName) {
	next := func() []byte {
		size := max(0, int32(binary.BigEndian.Uint32(batch)))
		value := batch[4 : 4+size]
		batch = batch[4+size:]
		return value
	}
	for len(batch) > 0 {
		batch = batch[2:]
		for range values {
			next()
		}
		names = append(names, rowName{[oidSize]byte(next()), [tidSize]byte(next())})
	}
	return names
}

// whereAnyRow ends a statement for runForEachTable.
const whereAnyRow = " WHERE tableoid = $1 AND ctid = ANY ($2)"

// runForEachTable adds a statement to the request for each table that some rows are in, with its OID and an array of their places.
func runForEachTable(c *conn, sql string, names []rowName) {
	var tables [][oidSize]byte
	places := map[[oidSize]byte][][tidSize]byte{}
	for _, name := range names {
		if places[name.table] == nil {
			tables = append(tables, name.table)
		}
		places[name.table] = append(places[name.table], name.place)
	}
	s := signature{formats: []int16{binaryFormat}, oids: []uint32{uint32(types.OIDType.OID), tidArrayOID}}
	statement := s.prepare(c, sql, 1)
	for _, table := range tables {
		var array []byte
		for _, field := range []int{1, 0, tidOID, len(places[table]), 1} { // dimensions, flags, element type, length, lower bound
			array = binary.BigEndian.AppendUint32(array, uint32(field))
		}
		for _, place := range places[table] {
			array = append(binary.BigEndian.AppendUint32(array, tidSize), place[:]...)
		}
		c.out.SendBind(&pgproto3.Bind{
			PreparedStatement: statement, ParameterFormatCodes: s.formats, Parameters: [][]byte{table[:], array}, ResultFormatCodes: s.formats,
		})
		c.out.SendExecute(&pgproto3.Execute{})
	}
}

// findRows runs a SELECT of sqlgen.RowIDExpression by runForEachTable, and returns the rows that it finds.
func (w *writer) findRows(ctx context.Context, clauses string, names []rowName) (map[rowName]bool, error) {
	found := map[rowName]bool{}
	return found, w.session.perform(ctx, func(c *conn) error {
		runForEachTable(c, "SELECT "+sqlgen.RowIDExpression+" FROM "+w.table.Qualified+clauses, names)
		return c.converse(ctx, func(kind byte, body []byte) error {
			const header = 2 + 4 // the count of columns, and the length of the one
			if kind == dataRow && len(body) != header+oidSize+tidSize {
				return c.lose(errMalformed)
			} else if kind == dataRow {
				found[rowName{[oidSize]byte(body[header:]), [tidSize]byte(body[header+oidSize:])}] = true
			}
			return nil
		})
	})
}
