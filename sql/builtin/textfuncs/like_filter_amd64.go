package textfuncs

import "golang.org/x/sys/cpu"

var hasLikeFilter = cpu.X86.HasAVX2

func (f *likeFilter) finds(text *byte, length int) bool { return findsAVX2(f, text, length) }

//go:noescape
func findsAVX2(f *likeFilter, text *byte, length int) bool
