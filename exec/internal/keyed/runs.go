package keyed

import (
	"slices"

	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/vector"
)

// keyRuns spares a search the rows whose keys repeat those of the row before, as the lines of an order do.
// It compares only words. That finds the strings that a join has repeated too, as their words name the same bytes.
type keyRuns struct {
	// found is set if the last batch had enough repeats. headOfRow then has the first row of the run that each is in.
	found     bool
	headOfRow []int32
	differing []int64
	heads     []int32 // the result of headsOf
	resting   int     // batches
}

// runsRest is for how many batches runs are not looked for, once a batch has had few.
var runsRest = threshold.Of(16, 0)

// find looks for the runs of a batch.
func (r *keyRuns) find(keys []*vector.Vector, rows []int32) {
	r.found = false
	r.resting--
	if r.resting >= 0 || len(rows) < 2 {
		return
	}
	r.differing = slices.Grow(r.differing[:0], len(rows))[:len(rows)]
	clear(r.differing)
	r.differing[0] = 1
	for _, key := range keys {
		if runs := markChanges(r.differing, key, rows); 3*runs > 2*len(rows) {
			r.resting = runsRest
			return
		}
	}
	n := vector.Extent(rows)
	r.found, r.headOfRow = true, slices.Grow(r.headOfRow[:0], n)[:n]
	head := rows[0]
	for k, i := range rows {
		head += (i - head) * int32(vector.BoolWord(r.differing[k] != 0))
		r.headOfRow[i] = head
	}
}

// markChanges sets bits of differing[k] if rows[k] differs from the row before, and counts the elements that have any.
func markChanges(differing []int64, key *vector.Vector, rows []int32) (count int) {
	if key.HasNulls() {
		for k, i := range rows[1:] {
			differing[k+1] |= vector.BoolWord(key.Nulls[i] != key.Nulls[rows[k]])
		}
	}
	words, before := key.Words, key.Words[rows[0]]
	for k, i := range rows {
		bits := differing[k] | (words[i] ^ before)
		differing[k], before = bits, words[i]
		count += int(vector.BoolWord(bits != 0))
	}
	return count
}

// headsOf returns the first row of each of some whole runs.
func (r *keyRuns) headsOf(rows []int32) []int32 {
	if !r.found {
		return rows
	}
	r.heads = slices.Grow(r.heads[:0], len(rows))
	heads, n := r.heads[:len(rows)], 0
	for _, i := range rows {
		heads[n] = i
		n += int(vector.BoolWord(r.headOfRow[i] == i))
	}
	return heads[:n]
}

// spreadOverRuns gives each of some rows the result for the head of its run.
func spreadOverRuns[T int32 | uint64](r *keyRuns, results []T, rows []int32) {
	if r.found {
		for _, i := range rows {
			results[i] = results[r.headOfRow[i]]
		}
	}
}
