package index

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"github.com/tributarydb/tributary/sql/vector"
)

// orderedRun gathers the entries of many pages for the build of an ordered index.
// Written in order, a batch needs one seek to find that no other row has its keys, and its files overlap no others.
type orderedRun struct {
	keys    vector.Vector
	entries []runEntry
	// unique is set if the index is.
	unique bool
}

// runEntry has the first bytes of its key, which settle most comparisons without a visit to the rest.
type runEntry struct {
	prefix [2]uint64
	id     int64
	key    int32
	unique bool
}

func (r *orderedRun) bytes() int64 {
	const entryBytes = 48 // with the room that the list has to grow
	return int64(r.keys.Size() + entryBytes*len(r.entries))
}

// add takes the given rows, whose keys are not NULL.
func (r *orderedRun) add(keys Keys, ids *vector.Vector, rows []int32) {
	r.keys.Kind, r.unique = vector.Bytes, keys.Unique != nil
	for k, i := range rows {
		var first [16]byte
		copy(first[:], keys.Bytes(i))
		r.entries = append(r.entries, runEntry{
			prefix: [2]uint64{binary.BigEndian.Uint64(first[:]), binary.BigEndian.Uint64(first[8:])},
			id:     ids.Words[i], key: int32(r.keys.Len() + k), unique: r.unique && keys.Unique[i],
		})
	}
	r.keys.AppendRows(keys.Vector, rows)
}

// drain visits the entries in order, a batch at a time, and leaves the run empty.
func (r *orderedRun) drain(ctx context.Context, visit func(Entries) error) error {
	defer func() { *r = orderedRun{} }()
	slices.SortFunc(r.entries, func(a, b runEntry) int {
		if a.prefix[0] != b.prefix[0] {
			return cmp.Compare(a.prefix[0], b.prefix[0])
		} else if a.prefix[1] != b.prefix[1] {
			return cmp.Compare(a.prefix[1], b.prefix[1])
		} else if order := bytes.Compare(r.keys.Bytes(a.key), r.keys.Bytes(b.key)); order != 0 {
			return order
		}
		return cmp.Compare(a.id, b.id)
	})
	e := Entries{Keys: Keys{Vector: vector.New(vector.Bytes)}, IDs: vector.New(vector.Int), New: true}
	var places []int32
	for batch := range slices.Chunk(r.entries, vector.MaxRows) {
		places, e.Keys.Unique, e.Rows = places[:0], e.Keys.Unique[:0], vector.All(len(batch))
		e.IDs.Reset(len(batch))
		for k, entry := range batch {
			if places, e.IDs.Words[k] = append(places, entry.key), entry.id; r.unique {
				e.Keys.Unique = append(e.Keys.Unique, entry.unique)
			}
		}
		e.Keys.Reset(0)
		e.Keys.AppendRows(&r.keys, places)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err := visit(e); err != nil {
			return err
		}
	}
	return nil
}
