// Package selection has the tests of words that scans spend most of their time in, with vector instructions where there are any.
// Each writes the rows that pass to dst, which has room for all of them, and may be rows itself.
//
// It is not offered as API.
package selection

import "github.com/tributarydb/tributary/sql/vector"

// Range keeps the rows whose word is at most width above least.
func Range(dst []int32, words []int64, rows []int32, least int64, width uint64) []int32 {
	done, n := rangeOfVectors(dst, words, rows, least, width)
	for _, i := range rows[done:] { // with no branch to mispredict
		dst[n] = i
		n += int(vector.BoolWord(uint64(words[i]-least) <= width))
	}
	return dst[:n]
}

// Members keeps the rows whose word, less base, is the number of a bit that is set. set ends in a 0.
func Members(dst []int32, words []int64, rows []int32, set []uint64, base int64) []int32 {
	done, n := membersOfVectors(dst, words, rows, set, base)
	last := uint64(len(set) - 1)
	for _, i := range rows[done:] {
		at := uint64(words[i] - base)
		dst[n] = i
		n += int(set[min(at/64, last)] >> (at % 64) & 1)
	}
	return dst[:n]
}
