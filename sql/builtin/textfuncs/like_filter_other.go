//go:build !amd64

package textfuncs

const hasLikeFilter = false

func (*likeFilter) finds(*byte, int) bool { return true }
