package server_test

import (
	"flag"
	"log"
	"runtime"
	"strconv"
	"testing"
)

// TestMain runs twice the usual number of tests at once, since most spend half their time waiting for other processes.
func TestMain(m *testing.M) {
	if err := flag.Set("test.parallel", strconv.Itoa(2*runtime.GOMAXPROCS(0))); err != nil {
		log.Fatal(err)
	}
	m.Run()
}
