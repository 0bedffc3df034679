//go:build !amd64

package eval

func selectRange(dst []int32, words []int64, rows []int32, least int64, width uint64) []int32 {
	return selectRangeGeneric(dst, words, rows, least, width)
}
