package keyed

import (
	"runtime"
	"slices"

	"github.com/tributarydb/tributary/sql/vector"
)

// chain fills an empty table that has its slots, so that a key's id is the first of some rows that has it, and next links the others.
// Each task takes the keys whose home is in its own range of slots, so they need no locks.
// A key that would pass the end of its range is left, with all its rows, until the tasks are over.
func (t *wordTable) chain(words []int64, rows, next []int32, workers Workers, tasks int) error {
	counts, left := make([]int32, tasks), make([][]int32, tasks)
	err := workers.Parallel(tasks, func(task int) error {
		from, to := uint64(len(t.slots)*task/tasks), uint64(len(t.slots)*(task+1)/tasks)
		counts[task], left[task] = t.chainRange(words, rows, next, from, to)
		return nil
	})
	if err != nil {
		return err
	}
	for _, count := range counts {
		t.count += count
	}
	for _, row := range slices.Concat(left...) {
		t.reserve(1)
		at := t.home(uint64(words[row]))
		for t.slots[at].id != 0 && t.slots[at].tag != uint64(words[row]) {
			at = (at + 1) & uint64(len(t.slots)-1)
		}
		t.count += t.slots[at].prepend(words[row], row, next)
	}
	t.reserve(1)
	return nil
}

// chainRange goes from the last row, which keeps the chains in order. It takes no more keys than half of its slots.
// It returns how many it took, and the rows that it has left, last first.
func (t *wordTable) chainRange(words []int64, rows, next []int32, from, to uint64) (count int32, left []int32) {
	slots, room := t.slots[:to], int32(to-from+1)/2
	// Fresh memory that is read before it is written faults twice, and the second fault interrupts every core.
	clear(slots[from:])
	var own [vector.MaxRows]int32
	for ; len(rows) > 0; rows = rows[:max(len(rows)-len(own), 0)] {
		n := 0
		for _, row := range rows[max(len(rows)-len(own), 0):] {
			own[n] = row
			n += int(vector.BoolWord(t.home(uint64(words[row]))-from < to-from))
		}
		runtime.KeepAlive(t.touch(words, own[:n]))
		for _, row := range slices.Backward(own[:n]) {
			at := t.home(uint64(words[row]))
			for at < to && slots[at].id != 0 && slots[at].tag != uint64(words[row]) {
				at++
			}
			if at == to || count == room && slots[at].id == 0 {
				left = append(left, row)
			} else {
				count += slots[at].prepend(words[row], row, next)
			}
		}
	}
	return count, left
}

// prepend makes a row the first of the slot's chain, and returns 1 if the slot was empty.
func (s *wordSlot) prepend(word int64, row int32, next []int32) int32 {
	before := s.id
	next[row], *s = before-1, wordSlot{uint64(word), row + 1}
	return int32(vector.BoolWord(before == 0))
}
