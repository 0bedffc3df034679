//go:build !amd64

package chunk

func widen(words []int64, codes []byte, width, shift uint8, base int64) {
	widenGeneric(words, codes, width, shift, base)
}
