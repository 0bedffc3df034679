// Package tpch makes the data and queries of a workload derived from TPC-H. It follows the specification's rules
// but not the reference generator's random numbers, so its answers differ from the published ones.
// It is not offered as API.
package tpch

import (
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Queries is the number of queries. They are numbered from 1.
const Queries = 22

// Below MinScale a part has no four distinct suppliers, and above MaxScale an order's key is no integer.
const (
	MinScale = 0.001
	MaxScale = 300
)

var (
	// Schema creates the tables, with their primary keys.
	//go:embed schema.sql
	Schema string
	// Indexes creates indexes on the foreign keys and on the dates that queries select by.
	//go:embed indexes.sql
	Indexes string
	//go:embed queries
	queryFiles embed.FS
)

// Query returns the text of a query, with the specification's validation parameters.
func Query(number int, scale float64) (string, error) {
	text, err := queryFiles.ReadFile("queries/" + queryFile(number))
	if err != nil {
		return "", fmt.Errorf("there is no query %d", number)
	}
	return strings.ReplaceAll(string(text), ":fraction", strconv.FormatFloat(0.0001/scale, 'f', 10, 64)), nil
}

func queryFile(number int) string { return fmt.Sprintf("q%02d.sql", number) }

// Write puts schema.sql, indexes.sql, a CSV file for each table and the queries in a folder.
func Write(dir string, scale float64) error {
	if !(scale >= MinScale && scale <= MaxScale) {
		return fmt.Errorf("the scale must be between %v and %v", MinScale, MaxScale)
	}
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	scripts := map[string]string{"schema.sql": Schema, "indexes.sql": Indexes}
	for number := 1; number <= Queries; number++ {
		var err error
		if scripts[queryFile(number)], err = Query(number, scale); err != nil {
			return err
		}
	}
	for name, text := range scripts {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			return err
		}
	}
	for _, table := range Tables {
		file, err := os.Create(table.Path(dir))
		if err != nil {
			return err
		}
		if err := errors.Join(table.writeCSV(file, scale), file.Close()); err != nil {
			return err
		}
	}
	return nil
}
