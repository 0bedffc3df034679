package copyfmt

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tributarydb/tributary/sql/pgerr"
)

const byteOrderMark = "\ufeff"

const hintDecompress = `Decompress it first, as psql's \copy ... FROM PROGRAM can.`

// signatures are the first bytes of files that are not text. They stop short of any NUL, which psql would not send.
var signatures = []struct{ prefix, name, hint string }{
	{"\x1f\x8b", "compressed with gzip", hintDecompress},
	{"\x28\xb5\x2f\xfd", "compressed with zstd", hintDecompress},
	{"\xfd7zXZ", "compressed with xz", hintDecompress},
	{"BZh91AY&SY", "compressed with bzip2", hintDecompress},
	{"\x04\x22\x4d\x18", "compressed with lz4", hintDecompress},
	{"PK\x03\x04", "a zip archive or an .xlsx or .ods spreadsheet", "Unpack the archive, or save the sheet as CSV in UTF-8."},
	{"\xd0\xcf\x11\xe0", "an .xls spreadsheet", "Save the sheet as CSV in UTF-8."},
	{"PAR1\x15", "a Parquet file", "Export it as CSV."},
	{"PGDMP\x01", "an archive of pg_dump", "Load it with pg_restore."},
	{"PGCOPY\n\xff", "in the binary format", "Add FORMAT binary."},
}

// checkSignature refuses data whose first bytes show that it is not text in the stated encoding.
// It only names the cause: nothing is converted on a guess.
func checkSignature(head []byte, o *Options) error {
	for _, s := range signatures {
		if bytes.HasPrefix(head, []byte(s.prefix)) {
			return errFormat("COPY data is %s", s.name).WithHint("%s", s.hint)
		}
	}
	if name := wideEncoding(head); name != "" {
		return errEncoding("COPY data is encoded as %s", name).
			WithHint("Save the file as UTF-8, or convert it with iconv.")
	}
	if o.charset != nil && bytes.HasPrefix(head, []byte(byteOrderMark)) {
		return errEncoding(`COPY data starts with the byte-order mark of UTF-8, but its encoding is given as "%s"`, o.charset.name).
			WithHint("Leave out the ENCODING option.")
	}
	return nil
}

// wideEncoding names the form of UTF-16 or UTF-32 that head is in, if any.
func wideEncoding(head []byte) string {
	switch {
	case bytes.HasPrefix(head, []byte("\xff\xfe\x00\x00")), hasWideASCII(head, 4, 0):
		return "UTF-32LE"
	case bytes.HasPrefix(head, []byte("\x00\x00\xfe\xff")), hasWideASCII(head, 4, 3):
		return "UTF-32BE"
	case bytes.HasPrefix(head, []byte("\xff\xfe")) && len(head) == 2: // psql cut it short
		return "UTF-16LE or UTF-32LE"
	case bytes.HasPrefix(head, []byte("\xff\xfe")), hasWideASCII(head, 2, 0):
		return "UTF-16LE"
	case bytes.HasPrefix(head, []byte("\xfe\xff")), hasWideASCII(head, 2, 1):
		return "UTF-16BE"
	}
	return ""
}

// hasWideASCII reports whether head has much ASCII when it is read as code units of the given size, with their low byte at low.
// Delimiters and line ends see to that in any language. It takes NULs, which no data that could be loaded has.
func hasWideASCII(head []byte, size, low int) bool {
	if bytes.IndexByte(head, 0) < 0 {
		return false
	}
	units, ascii, lowNULs := len(head)/size, 0, 0
	for unit := range slices.Chunk(head[:units*size], size) {
		if unit[low] == 0 {
			lowNULs++ // common in the other byte order, and in padding
		} else if unit[low] < utf8.RuneSelf && bytes.Count(unit, []byte{0}) == size-1 {
			ascii++
		}
		if size == 4 && unit[3-low] != 0 { // beyond Unicode
			return false
		}
	}
	return ascii >= 2 && ascii > 2*lowNULs && 10*ascii > units
}

const hintCutByPsql = "psql sends each line only up to its first NUL byte, which leaves little or nothing of a file in UTF-16 or UTF-32. Save the file as UTF-8."

// checkCutByPsql looks at all of some short data for what psql leaves of UTF-16 or UTF-32 with no byte-order mark.
// A line end has a NUL there too, so little-endian data shrinks to its first character, and big-endian data to nothing.
// Letters of other alphabets have no NUL, but mostly a control character.
func checkCutByPsql(data []byte, t *target) (notice *pgerr.Error, err error) {
	isControl := func(r rune) bool { return r < ' ' && r != '\t' && r != rune(t.options.delimiter) }
	switch text := string(data); {
	case text == "" && t.options.Header:
		return nil, errEncoding("COPY data has no header line: the file is empty, or is encoded as UTF-16BE or UTF-32BE").WithHint(hintCutByPsql)
	case text == "":
		return pgerr.Notice("COPY received no data: the file is empty, or is encoded as UTF-16BE or UTF-32BE").WithHint(hintCutByPsql), nil
	case strings.ContainsAny(text, "\r\n"), t.options.Header && len(t.columns) == 1 && text == t.columns[0].Name:
	case len(text) == 1, strings.ContainsFunc(text, isControl):
		return nil, errEncoding("COPY data stops within its first line, as a file encoded as UTF-16 or UTF-32 does").
			WithHint(hintCutByPsql + " If it is in UTF-8, add a line end.")
	}
	return nil, nil
}

func errEncoding(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.CharacterNotInRepertoire, format, args...)
}
