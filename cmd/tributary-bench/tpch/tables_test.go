package tpch

import (
	"bytes"
	"encoding/csv"
	"reflect"
	"regexp"
	"strconv"
	"testing"
)

func generate(t *testing.T, scale float64) map[string][][]string {
	t.Helper()
	tables := map[string][][]string{}
	for _, table := range Tables {
		var text bytes.Buffer
		err := table.writeCSV(&text, scale)
		if err == nil {
			tables[table.Name], err = csv.NewReader(&text).ReadAll()
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return tables
}

func TestTheSameScaleGivesTheSameData(t *testing.T) {
	if first, second := generate(t, MinScale), generate(t, MinScale); !reflect.DeepEqual(first, second) {
		t.Error("two runs differ")
	}
}

func TestDataFollowsTheRules(t *testing.T) {
	tables := generate(t, 0.01)
	for name, want := range map[string]int{"region": 5, "nation": 25, "supplier": 100, "customer": 1500, "part": 2000, "orders": 15_000} {
		if got := len(tables[name]); got != want {
			t.Errorf("%s has %d rows, not %d", name, got, want)
		}
	}
	supplies := map[[2]string]bool{}
	for _, row := range tables["partsupp"] {
		supplies[[2]string(row)] = true
	}
	if len(supplies) != 8000 {
		t.Errorf("partsupp has %d distinct keys, not 8000", len(supplies))
	}
	orders, special, pattern := map[string][]string{}, 0, regexp.MustCompile("special.*requests")
	for _, row := range tables["orders"] {
		orders[row[0]] = row
		if customer, _ := strconv.Atoi(row[1]); customer%3 == 0 {
			t.Fatalf("customer %s has an order", row[1])
		}
		if pattern.MatchString(row[8]) {
			special++
		}
	}
	if special < 110 || special > 220 {
		t.Errorf("%d of 15000 orders have special requests", special)
	}
	for _, row := range tables["lineitem"] {
		order := orders[row[0]]
		if order == nil || !supplies[[2]string(row[1:])] || row[10] <= order[4] || row[12] <= row[10] ||
			(row[9] == "O") != (row[10] > "1995-06-17") || order[2] != "P" && order[2] != row[9] {
			t.Fatalf("line %q does not fit order %q", row, order)
		}
	}
}
