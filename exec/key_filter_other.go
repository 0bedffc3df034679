package exec

func selectMembers(dst []int32, words []int64, rows []int32, set []uint64, base int64) []int32 {
	return selectMembersGeneric(dst, words, rows, set, base)
}
