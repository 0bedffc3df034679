package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const (
	module  = "github.com/tributarydb/tributary/"
	pgQuery = "github.com/pganalyze/pg_query_go/v5"
)

// layers may import only themselves and those after them.
var layers = []string{"cmd", "server", "exec", "fdw", "storage", "txn", "sql"}

// confined names the one folder that may import each library.
var confined = map[string]string{
	"github.com/cockroachdb/pebble/v2": "storage",
	"github.com/jackc/pgproto3/v2":     "server",
	pgQuery + "/parser":                "sql/parser",
}

// listPairs returns (package, item) for each item in a list that go list keeps for every package.
func listPairs(t *testing.T, list, item string, flags ...string) (pairs [][2]string) {
	format := "{{range " + list + "}}{{$.ImportPath}} " + item + "\n{{end}}"
	output, err := exec.Command("go", slices.Concat([]string{"list"}, flags, []string{"-f", format, module + "..."})...).Output()
	for line := range strings.Lines(string(output)) {
		if pkg, item, ok := strings.Cut(strings.TrimSpace(line), " "); ok {
			pairs = append(pairs, [2]string{strings.TrimPrefix(pkg, module), item})
		}
	}
	if err != nil || len(pairs) == 0 {
		t.Fatalf("go list found nothing: %v", err)
	}
	return pairs
}

func within(path, folder string) bool { return strings.HasPrefix(path+"/", folder+"/") }

func layerOf(pkg string) int {
	return slices.IndexFunc(layers, func(layer string) bool { return within(pkg, layer) })
}

func TestImportsPointDown(t *testing.T) {
	for _, pair := range listPairs(t, ".Imports", "{{.}}") {
		pkg, imported := pair[0], pair[1]
		if layerOf(pkg) < 0 {
			t.Errorf("%s is outside the folders %v", pkg, layers)
		}
		if ours, ok := strings.CutPrefix(imported, module); ok && layerOf(ours) < layerOf(pkg) {
			t.Errorf("%s imports %s, which is above it", pkg, ours)
		}
		for library, folder := range confined {
			if within(imported, library) && !within(pkg, folder) {
				t.Errorf("%s imports %s, which only %s may", pkg, imported, folder)
			}
		}
	}
}

// Any package may use pg_query's node types, but a call into its C code would skip the parser's guards.
func TestOnlyTheParserCallsPgQuery(t *testing.T) {
	entryPoint := regexp.MustCompile(`^(Parse|ParseToJSON|ParsePlPgSqlToJSON|Scan|Deparse|Normalize|Fingerprint(ToUInt64)?|SplitWith\w+|HashXXH3_64)$`)
	for _, pair := range listPairs(t, ".GoFiles", "{{$.Dir}}/{{.}}") {
		file, err := parser.ParseFile(token.NewFileSet(), pair[1], nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		i := slices.IndexFunc(file.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"`+pgQuery+`"` })
		if i < 0 || pair[0] == "sql/parser" {
			continue
		}
		name := "pg_query"
		if alias := file.Imports[i].Name; alias != nil {
			name = alias.Name
		}
		for node := range ast.Preorder(file) {
			if use, ok := node.(*ast.SelectorExpr); ok && entryPoint.MatchString(use.Sel.Name) {
				if pkg, ok := use.X.(*ast.Ident); ok && pkg.Name == name {
					t.Errorf("%s uses pg_query.%s", pair[1], use.Sel.Name)
				}
			}
		}
	}
}
