//go:build !amd64

package selection

func rangeOfVectors([]int32, []int64, []int32, int64, uint64) (done, kept int) { return 0, 0 }

func membersOfVectors([]int32, []int64, []int32, []uint64, int64) (done, kept int) { return 0, 0 }
