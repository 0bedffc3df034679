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
	for _, folder := range []string{"builtin", "extension"} {
		entries, err := os.ReadDir("../../" + folder)
		if err != nil {
			t.Fatal(err)
		}
		for _, entry := range entries {
			family := "github.com/tributarydb/tributary/sql/" + folder + "/" + entry.Name()
			if entry.IsDir() && entry.Name() != "all" && entry.Name() != "testdata" && !slices.Contains(pkg.Imports, family) {
				t.Errorf("all.go does not import %s", family)
			}
		}
	}
}
