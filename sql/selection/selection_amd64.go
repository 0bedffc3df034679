package selection

import (
	"golang.org/x/sys/cpu"

	"github.com/tributarydb/tributary/sql/vector"
)

// positions has, for each mask of eight rows, the numbers of its set bits.
var positions = func() (table [256][8]uint8) {
	for mask := range table {
		n := 0
		for bit := range uint8(8) {
			if mask>>bit&1 != 0 {
				table[mask][n] = bit
				n++
			}
		}
	}
	return table
}()

// top is flipped on both sides of a comparison, as AVX2 compares only signed numbers.
const top = 1 << 63

// inVectors is how many of some rows can be taken eight at a time.
func inVectors(rows []int32) int {
	if !vector.Dense(rows) || !cpu.X86.HasAVX2 {
		return 0
	}
	return len(rows) &^ 7
}

// rangeOfVectors does what it can of Range. It returns how many rows it has tested, and how many of them it has kept.
func rangeOfVectors(dst []int32, words []int64, rows []int32, least int64, width uint64) (done, kept int) {
	n := inVectors(rows)
	if n == 0 {
		return 0, 0
	}
	return n, rangeAVX2(&dst[:n][0], &words[:n][0], n, uint64(least)^top, width^top, &positions)
}

// membersOfVectors is the same for Members.
func membersOfVectors(dst []int32, words []int64, rows []int32, set []uint64, base int64) (done, kept int) {
	n, bits := inVectors(rows), 64*uint64(len(set))
	if n == 0 || bits > 1<<32 {
		return 0, 0
	}
	return n, membersAVX2(&dst[:n][0], &words[:n][0], n, uint64(base)^top, bits^top, &set[0], &positions)
}

//go:noescape
func rangeAVX2(dst *int32, words *int64, n int, least, width uint64, table *[256][8]uint8) int

//go:noescape
func membersAVX2(dst *int32, words *int64, n int, base, bits uint64, set *uint64, table *[256][8]uint8) int
