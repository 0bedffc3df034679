package main

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var recordAPI = flag.Bool("record", false, "add what is new to the list of the offered API")

const offeredList = "../../testdata/api.txt"

var offeredPackages = []string{"server", "server/testbed", "server/testbed/conformance", "cmd/launch"}

// offeredMembers has those of the aliased types, whose other members are not offered.
var offeredMembers = map[string]string{
	"Batch":  "Cols Rows Len Size Reset AppendRow AppendRows Clone",
	"Vector": "Words Size Floats Bytes SetBytes IsNull SetNull Value Set Append AppendRows",
	"Value":  "Word Bytes Null Float Clone",
}

// growable are the interfaces that only the server implements. Any other is listed whole, since a new method would break it.
var growable = []string{
	"Node", "Expr", "Builder", "Table", "Settings", "Counters", "Resources", "Spill", "Schedule", "Planner", "JoinInput", "JoinOutput", "JoinGraph", "JoinTree",
}

var parameterName = regexp.MustCompile(`(\(|, )[#\w]+ `)

// describeAPI returns a line for each thing that a program could rely on.
func describeAPI(pkg *types.Package) (lines []string) {
	add := func(name string, t types.Type) {
		lines = append(lines, pkg.Name()+"."+name+" "+parameterName.ReplaceAllString(types.TypeString(t, (*types.Package).Name), "$1"))
	}
	for _, name := range pkg.Scope().Names() {
		object := pkg.Scope().Lookup(name)
		if _, isType := object.(*types.TypeName); !object.Exported() {
			continue
		} else if !isType {
			add(name, object.Type())
			continue
		}
		member := func(m types.Object) {
			if only := offeredMembers[name]; m.Exported() && (only == "" || slices.Contains(strings.Fields(only), m.Name())) {
				add(name+"."+m.Name(), m.Type())
			}
		}
		switch t := object.Type().Underlying().(type) {
		case *types.Struct:
			for field := range t.Fields() {
				member(field)
			}
		case *types.Interface:
			if !slices.Contains(growable, name) {
				add(name, t)
				continue
			}
			for method := range t.Methods() {
				member(method)
			}
		default:
			add(name, t)
		}
		for method := range types.NewMethodSet(types.NewPointer(types.Unalias(object.Type()))).Methods() {
			member(method.Obj())
		}
	}
	return lines
}

func TestOfferedAPIOnlyGrows(t *testing.T) {
	exports := map[string]string{}
	for _, pair := range listPairs(t, "1", "{{$.Export}}", "-export", "-deps") {
		exports[pair[0]] = pair[1]
	}
	packages := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[strings.TrimPrefix(path, module)]) })
	var current []string
	for _, path := range offeredPackages {
		pkg, err := packages.Import(module + path)
		if err != nil {
			t.Fatal(err)
		}
		current = append(current, describeAPI(pkg)...)
	}
	text, err := os.ReadFile(offeredList)
	if err != nil {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	for _, line := range promised {
		if !slices.Contains(current, line) {
			t.Errorf("a program may rely on this, which has gone or changed: %s", line)
		}
	}
	for _, line := range current {
		if !slices.Contains(promised, line) && !*recordAPI {
			t.Errorf("this would be offered for good; if that is meant, run with -record: %s", line)
		}
	}
	if *recordAPI && !t.Failed() {
		if err := os.WriteFile(offeredList, fmt.Appendln(nil, strings.Join(current, "\n")), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestEveryOtherPackageSaysThatItIsNotOffered(t *testing.T) {
	marked := map[string]bool{}
	for _, pair := range listPairs(t, ".GoFiles", "{{$.Dir}}/{{.}}") {
		source, err := os.ReadFile(pair[1])
		if err != nil {
			t.Fatal(err)
		}
		marked[pair[0]] = marked[pair[0]] || strings.Contains(string(source), "not offered as API")
	}
	for pkg, says := range marked {
		if !says && !slices.Contains(offeredPackages, pkg) && !strings.Contains(pkg, "/internal/") && pkg != "cmd/tributary" {
			t.Errorf("%s can be imported, and its doc comment does not say that it is not offered as API", pkg)
		}
	}
}
