//go:build !race

package heap

import (
	"syscall"
	"testing"
)

func TestAskingForHugePagesTakesNoMemory(t *testing.T) {
	t.Setenv("GOGC", "")
	t.Setenv("GOMEMLIMIT", "")
	TuneCollector()
	const size = 2 << 30
	PreferHugePages(size)
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		t.Fatal(err)
	}
	if peak := usage.Maxrss << 10; peak > size/2 || Used() > size/2 {
		t.Errorf("resident memory has peaked at %d bytes, and objects take %d", peak, Used())
	}
}
