//go:build !linux

package heap

// PreferHugePages has an effect only on Linux.
func PreferHugePages(int64) {}
