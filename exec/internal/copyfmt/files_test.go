package copyfmt

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

const csv, csvHeader, plain = "format csv", "format csv, header", "format text"

var oneText = twoTexts[:1]

// load returns the rows in the text format and then any notice, or else the error. Small batches and chunks must give the same.
func load(t *testing.T, data string, columns []types.Field, options string) string {
	t.Helper()
	in, err := parse(t, options, true)
	if err != nil {
		t.Fatal(err)
	}
	out, _ := parse(t, plain, false)
	var kinds []vector.Kind
	for _, column := range columns {
		kinds = append(kinds, column.Type.Kind)
	}
	read := func(source io.Reader, limit int) string {
		r, w := NewReader(source, "t", columns, in, &types.Format{}), NewWriter(columns, out, &types.Format{})
		defer r.Close()
		var rows []byte
		for batch := vector.NewBatch(kinds); ; {
			if err := r.Read(batch, limit); err == io.EOF {
				break
			} else if err != nil {
				return outcome("", err)
			}
			for _, row := range batch.Rows {
				rows, _ = w.AppendRow(rows, batch.Cols, row)
			}
		}
		if notice := r.Notice(); notice != nil {
			return string(rows) + string(notice.Severity) + ": " + notice.Message
		}
		return string(rows)
	}
	whole := read(strings.NewReader(data), 1000)
	if cut := read(iotest.OneByteReader(strings.NewReader(data)), 3); cut != whole {
		t.Errorf("(%s) %.80q: %.200q whole, %.200q in pieces", options, data, whole, cut)
	}
	return whole
}

type fileCase struct {
	data    string
	columns []types.Field
	options string
	want    string
}

func TestUntidyFilesLoadAsCleanOnes(t *testing.T) {
	const rows = "1\tx\n2\ty\n3\tz\n"
	for _, c := range []fileCase{
		{"1,x\r\n2,y\n3,z\r", intAndText, csv, rows},
		{"1\tx\r2\ty\r\n3\tz\n", intAndText, plain, rows},
		{"1,x\r\r\n2,y\r\r\n3,z\r\r\n", intAndText, csv, rows},
		{"\n1,x\n\n \t \n2,y\r\n\r\n3,z\n\n  ", intAndText, csv, rows},
		{"1\tx\n\n2\ty\n  \n3\tz\n\n\\.\r\n\n\n", intAndText, plain, rows},
		{"\n\na,b\n\n1,x\n2,y\n3,z", twoTexts, csvHeader, rows},
		{"\nid,name\n1,x\n2,y\n3,z", intAndText, csvHeader, rows},
		{"any title\n\n1,x\n2,y\n3,z", intAndText, csvHeader, rows},
		{"\ufeff\"a\",b\r\n1,x\r\n2,y\r\n3,z\r\n", intAndText, "format csv, header match", rows},
		{"\ufeff1\tx\n2\ty\n3\tz\n", intAndText, plain, rows},
		{strings.Repeat("1,x\r\n\n2,y\n3,z\r", 20000), intAndText, csv, strings.Repeat(rows, 20000)},
		// What could be a value stays one.
		{"1,\"x\r\n\n\\.\ny\"\n", intAndText, csv, "1\tx\\r\\n\\n\\\\.\\ny\n"},
		{"\t\n \t \n", twoTexts, plain, "\t\n \t \n"},
		{"x\r\n\n \ny\n", oneText, csv, "x\n\\N\n \ny\n"},
		{"1\tx\\\\.\n", intAndText, plain, "1\tx\\\\.\n"},
		// A header that looks wrong is still only skipped.
		{"b,a\nx,y\n", twoTexts, csvHeader, "x\ty\nWARNING: header line names the columns in another order than they are loaded in"},
		{"Report\nx,y\n", twoTexts, csvHeader, "x\ty\nWARNING: line 1 looks like a title, not a header"},
		{"x,y\na,b\n", twoTexts, csvHeader, "a\tb\nWARNING: the column names are on line 2, below the line that HEADER skips"},
	} {
		if got := load(t, c.data, c.columns, c.options); got != c.want {
			t.Errorf("(%s) %.80q:\n got %.200q\nwant %.200q", c.options, c.data, got, c.want)
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for _, c := range []fileCase{
		{"1\tx\\.\n2\ty\n", intAndText, plain, "marker is not alone on its line (COPY t, line 1)"},
		{"1\tx\n\\.\n2\ty\n", intAndText, plain, "data found after end-of-copy marker (COPY t, line 2)"},
		{"x\n\\.\r\n" + strings.Repeat("\n", 100000) + "y", oneText, csv, "data found after end-of-copy marker"},
		{binaryHeader + "\x00", intAndText, "format binary", "unexpected EOF"},
		{"1,x\n\n\ny,z\n", intAndText, csv, "line 4, column a"},
		{"x\ny\rz\n", oneText, csv, "unquoted carriage return"},
		{"x\r\r\ny\r\r\n", oneText, plain, "literal carriage return"},
		{"1,x\n2,y\rz\n", intAndText, csv, "lone carriage return"},
		{"1\tx\r\n2\ty\\\r\n3\tz\r\n", intAndText, plain, "literal newline"},
		{"a;b\n1;x\n", intAndText, csvHeader, "semicolons"},
		{"a;b\nx;1,5\n", twoTexts, csvHeader, "semicolons"},
		{"a;b\n", twoTexts, "format csv, header match", "semicolons"},
		{"\"x;y\";\"z\"\n", twoTexts, csv, "semicolons"},
		{"1;x;y\n", intAndText, csv, "semicolons"},
		{"1\tx\n", intAndText, csv, "tabs"},
		{"1|x\n", intAndText, csv, "vertical bars"},
		{"1,x\n", intAndText, plain, "commas. Use (FORMAT csv"},
		{"1,x,\n", intAndText, csv, "ends with a delimiter"},
		{"1,x,y\n", intAndText, csv, "3 fields for 2 columns"},
		{"id,name\n1,x\n", intAndText, csv, "add HEADER"},
		{"Report\n\n1,x\n", intAndText, csv, "title"},
		{"Report\nid,name\n1,x\n", intAndText, csvHeader, "title"},
		{"Report\n\nName,Town\nx,y\n", twoTexts, csvHeader, "title"},
		{"Report,\n,\nA,B\nx,y\n", twoTexts, csvHeader, "column names on line 3"},
		{"By,me\n\na,b\nx,y\n", twoTexts, csvHeader, "column names on line 3"},
		{"Report\na,b\nx,y\n", twoTexts, "format csv, header match", "column names on line 2"},
		{"Report\n\na\nx\n", oneText, csvHeader, "column names on line 3"},
		{"# Our staff\na\nx\n", oneText, csvHeader, "column names on line 2"},
		{"\"1\"\t\"x\"\n", intAndText, plain, "FORMAT csv"},
		{"1\tx\n\t\n", intAndText, plain, "only delimiters"},
		{"b\nx\n", twoTexts, csvHeader, "fields for 1 of 2 columns"},
		{"\r\n\r\n", intAndText, csv, "only blank lines"},
		{"\na\nx\n", oneText, csvHeader, "column names on line 2"},
		{"\n1,x\n2,y\n", intAndText, csvHeader, "could be the header or a row"},
		{"b,a\nx,1\n", intAndText, csvHeader, "order of the header"},
		{"1,K\xf6ln\n", intAndText, csv, "ENCODING 'WIN1252'"},
		{"1,x\x00\n2,y\x00\x00\x00\x00\x00\n", intAndText, csv, "NUL byte"},
		{"\ufeff1,x\n", intAndText, "format csv, encoding 'latin1'", "byte-order mark of UTF-8"},
		{"\x1f\x8b\x08\x08", oneText, "format csv, header, encoding 'latin1'", "gzip"},
		{"PK\x03\x04\x14", oneText, csvHeader, "xlsx"},
		{binaryHeader, intAndText, plain, "FORMAT binary"},
	} {
		got := load(t, c.data, c.columns, c.options)
		if !strings.HasPrefix(got, "22") || !strings.Contains(got, c.want) {
			t.Errorf("(%s) %.80q:\n got %q\nwant an error with %q", c.options, c.data, got, c.want)
		}
	}
}
