package all

import (
	"go/build"
	"os"
	"slices"
	"testing"
)

func TestEveryFamilyIsImported(t *testing.T) {
	pkg, err := build.ImportDir(".", 0)
	if err != nil {
		t.Fatal(err)
	}
	entries, err := os.ReadDir("..")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		family := "github.com/tributarydb/tributary/sql/builtin/" + entry.Name()
		if entry.IsDir() && entry.Name() != "all" && !slices.Contains(pkg.Imports, family) {
			t.Errorf("all.go does not import %s", family)
		}
	}
}
