package eval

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

// selectRange is selectRangeGeneric, eight rows at a time where they are dense and the processor has AVX2.
func selectRange(dst []int32, words []int64, rows []int32, least int64, width uint64) []int32 {
	n := len(rows) &^ 7
	if n == 0 || !vector.Dense(rows) || !cpu.X86.HasAVX2 {
		return selectRangeGeneric(dst, words, rows, least, width)
	}
	// AVX2 compares only signed numbers, so both sides have their top bit flipped.
	const top = 1 << 63
	kept := selectRangeAVX2(&dst[:n][0], &words[:n][0], n, uint64(least)^top, width^top, &positions)
	return dst[:kept+len(selectRangeGeneric(dst[kept:], words, rows[n:], least, width))]
}

//go:noescape
func selectRangeAVX2(dst *int32, words *int64, n int, least, width uint64, table *[256][8]uint8) int
