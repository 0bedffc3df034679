package chunk

import "golang.org/x/sys/cpu"

// widen is widenGeneric, eight words at a time where the processor has AVX2.
func widen(words []int64, codes []byte, width, shift uint8, base int64) {
	if n := len(words) &^ 7; cpu.X86.HasAVX2 && n > 0 && width > 0 {
		widenAVX2(&words[0], &codes[0], n, int(width), int(shift), base)
		words, codes = words[n:], codes[n*int(width):]
	}
	widenGeneric(words, codes, width, shift, base)
}

// widenAVX2 needs n to be a positive multiple of 8.
//
//go:noescape
func widenAVX2(words *int64, codes *byte, n, width, shift int, base int64)
