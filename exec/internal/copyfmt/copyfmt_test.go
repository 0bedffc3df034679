package copyfmt

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tributarydb/tributary/fdw/pgtest"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

var (
	twoTexts   = []types.Field{{Name: "a", Type: types.Text}, {Name: "b", Type: types.Text}}
	intAndText = []types.Field{{Name: "a", Type: types.Int4}, {Name: "b", Type: types.Text}}
)

const binaryHeader = signature + "\x00\x00\x00\x00\x00\x00\x00\x00"

func parse(t testing.TB, list string, from bool) (*Options, error) {
	statements, err := parser.Parse("COPY t FROM STDIN (" + list + ")")
	if err != nil {
		t.Fatal(err)
	}
	return ParseOptions(statements[0].Node.GetCopyStmt().Options, from, twoTexts)
}

// convert reads data under one option list, and writes it under another.
func convert(t testing.TB, data io.Reader, columns []types.Field, from, to string) (string, error) {
	in, inErr := parse(t, from, true)
	out, outErr := parse(t, to, false)
	if err := errors.Join(inErr, outErr); err != nil {
		return "", err
	}
	r := NewReader(data, "t", columns, in, &types.Format{})
	w := NewWriter(columns, out, &types.Format{})
	batch := vector.NewBatch([]vector.Kind{columns[0].Type.Kind, columns[1].Type.Kind})
	text := w.AppendHeader(nil)
	for {
		err := r.Read(batch, 100)
		if err == io.EOF {
			return string(w.AppendTrailer(text)), nil
		}
		for i := 0; i < batch.Len() && err == nil; i++ {
			text, err = w.AppendRow(text, batch.Cols, int32(i))
		}
		if err != nil {
			return "", err
		}
	}
}

func outcome(text string, err error) string {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return fmt.Sprintf("%s: %s (%s) %s", e.Code, e.Message, e.Where, e.Hint)
	}
	if err != nil {
		e := pgerr.From(err)
		return fmt.Sprintf("%s: %s (%s) %s", e.Code, e.Message, e.Where, e.Hint)
	}
	return text
}

// sample draws input that is often well formed, and often just short of it.
func sample(random *rand.Rand, options string) string {
	pieces := []string{"a", "b", "é", "N", `\N`, `\`, `\\`, `\.`, `\n`, `\x4`, `\101`, `"`, `""`, `"a"`, "\"\n\"", `\"`, ",", "\t", "\n", "\r", " ", "a\ufeff"}
	delimiter, newline, data := "\t", []string{"\n", "\r\n", "\r"}[random.IntN(3)], ""
	switch {
	case strings.Contains(options, "binary"):
		data = binaryHeader + strings.Repeat("\x00\x02\x00\x00\x00\x01a\xff\xff\xff\xff", random.IntN(3)) + "\xff\xffx"
		if i := random.IntN(2 * len(data)); i < len(data) {
			data = data[:i] + "\x01" + data[i+1:]
		}
		return data[:len(data)-random.IntN(8)]
	case strings.Contains(options, "csv"):
		delimiter = ","
	}
	if strings.Contains(options, "header") {
		data = "a" + delimiter + "b" + newline
	}
	for i := range random.IntN(7) {
		for range random.IntN(3) {
			data += pieces[random.IntN(len(pieces))]
		}
		data += []string{delimiter, newline}[i%2]
	}
	return data + []string{"", "", "b", `\.`, `\.` + newline + "x"}[random.IntN(5)]
}

var (
	readOptions = []string{"format text", "null 'N', header", "header match", "format binary", "format csv", "format csv, header match",
		`format csv, escape '\'`, "format csv, force_null (a, b), force_not_null (b)", "format csv, null 'a', encoding 'latin1'"}
	writeOptions = []string{"format text", "delimiter 'B', header", "format binary", "format csv, header", `format csv, escape '\', force_quote (a), null 'b'`}
)

func TestChunkingChangesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 2000 {
		from := readOptions[i%len(readOptions)]
		data := sample(random, from)
		whole := outcome(convert(t, iotest.DataErrReader(strings.NewReader(data)), twoTexts, from, "format text"))
		bytewise := outcome(convert(t, iotest.OneByteReader(strings.NewReader(data)), twoTexts, from, "format text"))
		if bytewise != whole {
			t.Fatalf("(%s) %q: %q whole, %q a byte at a time", from, data, whole, bytewise)
		}
	}
}

var (
	blankLine      = regexp.MustCompile(`(?m)^[ \t]*\n|^[ \t]+$`)
	lineEndRefusal = regexp.MustCompile(`^22P04: ((literal|unquoted) (newline|carriage return) found|end-of-copy marker does not match)`)
	unreadData     = regexp.MustCompile(`^22P04: (data found after end-of-copy marker|end-of-copy marker is not alone)`)
)

// differsOnPurpose recognizes the cases that files_test.go holds.
func differsOnPurpose(data, from, got, want string) bool {
	if from == "format binary" {
		return strings.HasPrefix(got, "22P04: unexpected EOF") && !strings.HasPrefix(want, "22")
	}
	return lineEndRefusal.MatchString(want) || unreadData.MatchString(got) ||
		blankLine.MatchString(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(data)) && strings.HasPrefix(want, "22P04: missing data")
}

func TestAgreesWithPostgres(t *testing.T) {
	conn, err := pgconn.Connect(t.Context(), pgtest.New(t, pgtest.Config{Major: 16}).URL("postgres"))
	if err != nil {
		t.Fatal(err)
	}
	agree := func(data, from, to string) {
		var out bytes.Buffer
		if err := conn.Exec(t.Context(), "ROLLBACK; BEGIN; CREATE TEMP TABLE t (a text, b text)").Close(); err != nil {
			t.Fatal(err)
		}
		_, err := conn.CopyFrom(t.Context(), strings.NewReader(data), "COPY t FROM STDIN ("+from+")")
		if err == nil {
			_, err = conn.CopyTo(t.Context(), &out, "COPY t TO STDOUT ("+to+")")
		}
		got, want := outcome(convert(t, strings.NewReader(data), twoTexts, from, to)), outcome(out.String(), err)
		if err != nil && strings.HasSuffix(want, ") ") && strings.HasPrefix(got, want) { // we add hints
			got = want
		}
		if got != want && !differsOnPurpose(data, from, got, want) {
			t.Errorf("(%s) to (%s) %q:\n got %q\nwant %q", from, to, data, got, want)
		}
	}
	for _, options := range []string{"format x", "format", "x", "header, header", "header 2", "header match", "freeze 'x'", "encoding 'x'",
		"format binary, null ''", "format binary, header", "delimiter ''", "delimiter 'a'", `delimiter E'\n'`, `null E'\r'`, `null E'\t'`,
		"quote 'x'", "escape 'x'", "force_quote *", "force_null (a)", "force_null 1", "format csv, quote ','", "format csv, quote ''",
		`format csv, null '"'`, "format csv, force_quote *", "format csv, force_not_null (a, a)"} {
		agree("", options, "format text")
		agree("", "format text", options)
	}
	for _, encoding := range []string{"LATIN1", "LATIN9", "WIN1252", "KOI8R"} {
		agree("é\t€\n", "format text", "encoding "+encoding)
	}
	random := rand.New(rand.NewPCG(3, 4))
	for i := range 2000 {
		from := readOptions[i%len(readOptions)]
		agree(sample(random, from), from, writeOptions[i%len(writeOptions)])
	}
}

func TestLinesLongerThanTheBufferRoundTrip(t *testing.T) {
	data := strings.Repeat(strings.Repeat("1,plain\n", 9000)+`2,"`+strings.Repeat("\"\"\n", 300000)+"\"\n", 6)
	if got, err := convert(t, strings.NewReader(data), intAndText, "format csv", "format csv"); got != data {
		t.Errorf("got %d bytes of %d, %v", len(got), len(data), err)
	}
}

func TestErrorsSayWhere(t *testing.T) {
	for data, want := range map[string]string{
		"1\ta\nx\tb\n": `22P02: invalid input syntax for type integer: "x" (COPY t, line 2, column a: "x") `,
		"1\t\xff\n":    `22021: invalid byte sequence for encoding "UTF8": 0xff (COPY t, line 1) `,
		"1\t\\0\n":     `22021: invalid byte sequence for encoding "UTF8": 0x00 (COPY t, line 1: "1` + "\t" + `\0") `,
	} {
		if got := outcome(convert(t, strings.NewReader(data), intAndText, "format text", "format text")); !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSourceErrorsPassThrough(t *testing.T) {
	for data, options := range map[string]string{"1\ta\nx": "format text", "\\.\n": "format csv", "1\t\\.": "format text", binaryHeader + "\x00\x02\x00": "format binary"} {
		source := io.MultiReader(strings.NewReader(data), iotest.ErrReader(io.ErrClosedPipe))
		if _, err := convert(t, source, intAndText, options, options); err != io.ErrClosedPipe {
			t.Errorf("%q: got %v", data, err)
		}
	}
}

func BenchmarkReadCSV(b *testing.B) {
	const rows = 100000
	data := strings.Repeat("1234567,some ordinary text\n", rows)
	options, err := parse(b, "format csv", true)
	if err != nil {
		b.Fatal(err)
	}
	batch := vector.NewBatch([]vector.Kind{vector.Int, vector.Bytes})
	for b.Loop() {
		r := NewReader(strings.NewReader(data), "t", intAndText, options, &types.Format{})
		for err = nil; err == nil; {
			err = r.Read(batch, vector.MaxRows)
		}
	}
	b.ReportMetric(float64(b.N*rows)/b.Elapsed().Seconds(), "rows/s")
}
