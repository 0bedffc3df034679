package main

import (
	"testing"

	"github.com/tributarydb/tributary/server/testbed/conformance"
)

func TestStriped(t *testing.T) {
	if err := conformance.CheckAllocator(t.Context(), newStriped); err != nil {
		t.Fatal(err)
	}
}
