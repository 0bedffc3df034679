// Command csvwrapper is Tributary with a foreign-data wrapper that reads CSV files from the working directory:
//
//	CREATE EXTENSION csv;
//	CREATE SERVER files FOREIGN DATA WRAPPER csv OPTIONS (header 'true');
//	CREATE FOREIGN TABLE cities (name text, people int) SERVER files OPTIONS (filename 'cities.csv');
package main

import (
	"context"
	"encoding/csv"
	"errors"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tributarydb/tributary/cmd/launch"
	"github.com/tributarydb/tributary/server/testbed"
)

type scan struct {
	ctx     context.Context
	table   testbed.Table
	columns []testbed.Column
	file    *os.File
	records *csv.Reader
	skip    bool // the next record
	row     []testbed.Value
	out     *testbed.Batch
	// wanted has, by position, the text that a field must be.
	wanted map[int]string
}

func newScan(table testbed.Table) testbed.Operator {
	return &scan{table: table, columns: table.Columns(), row: make([]testbed.Value, len(table.Columns())), out: table.NewBatch()}
}

func (s *scan) Open(ctx context.Context) (err error) {
	// OpenInRoot keeps a table from naming any other file that the server can read.
	if s.file, err = os.OpenInRoot(".", s.table.Option("filename")); err != nil {
		return testbed.Errorf("58P01", "could not open file: %v", err)
	}
	s.wanted = map[int]string{}
	for _, e := range s.table.Conditions() {
		if args := e.Args(); e.Op() == "=" {
			column, isColumn := args[0].Column()
			if value, isConstant := args[1].Constant(); isColumn && isConstant && column.Type == "text" && args[1].Type() == "text" {
				s.wanted[column.ID] = string(value.Bytes)
			}
		}
	}
	s.ctx, s.skip = ctx, s.table.Option("header") == "true"
	s.records = csv.NewReader(transform.NewReader(s.file, unicode.BOMOverride(transform.Nop)))
	return nil
}

func (s *scan) Next() (*testbed.Batch, error) {
	for s.out.Reset(0); s.out.Len() < testbed.MaxRows; s.skip = false {
		record, err := s.records.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err == nil && !s.skip {
			err = s.add(record)
		}
		if err != nil {
			return nil, testbed.Errorf("22P04", "%s: %v", s.table.Option("filename"), err)
		}
	}
	if s.out.Len() == 0 {
		return nil, io.EOF
	}
	return s.out, context.Cause(s.ctx)
}

// add takes an empty field for NULL. It does not parse a record that the query would drop.
func (s *scan) add(record []string) (err error) {
	for position, text := range s.wanted {
		if position < len(record) && record[position] != text {
			s.table.Count("Records Skipped", 1)
			return nil
		}
	}
	for c, column := range s.columns {
		if column.ID >= len(record) {
			err = errors.New("missing data for column " + column.Name)
		} else if s.row[c] = (testbed.Value{Null: true}); record[column.ID] != "" {
			s.row[c], err = s.table.Parse(c, record[column.ID])
		}
		if err != nil {
			line, at := s.records.FieldPos(min(column.ID, len(record)-1))
			return &csv.ParseError{StartLine: line, Line: line, Column: at, Err: err}
		}
	}
	s.out.AppendRow(s.row...)
	return nil
}

func (s *scan) Close() {
	if s.file != nil {
		_ = s.file.Close() // it was only read
		s.file = nil
	}
}

var extensions = testbed.Extensions{
	Wrappers: map[string]testbed.Wrapper{"csv": {Options: []string{"filename", "header"}, Scan: newScan}},
}

func main() { launch.Main(extensions) }
