package copyfmt

import (
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// FuzzRead holds that any data, however it is cut, gives one outcome, and that rows survive each format.
func FuzzRead(f *testing.F) {
	random := rand.New(rand.NewPCG(5, 6))
	for i := range 3 * len(readOptions) {
		f.Add(sample(random, readOptions[i%len(readOptions)]), uint8(i))
	}
	f.Add("1\t"+strings.Repeat("é", 60)+"\tx\n", uint8(0))
	f.Fuzz(func(t *testing.T, data string, choice uint8) {
		from := readOptions[int(choice)%len(readOptions)]
		if _, err := convert(t, strings.NewReader(data), intAndText, from, "format text"); pgerr.Is(err, pgerr.InternalError) {
			t.Fatal(err)
		}
		rows, err := convert(t, strings.NewReader(data), twoTexts, from, "format text")
		if pgerr.Is(err, pgerr.InternalError) {
			t.Fatal(err)
		}
		whole := outcome(rows, err)
		bytewise := outcome(convert(t, iotest.OneByteReader(strings.NewReader(data)), twoTexts, from, "format text"))
		if bytewise != whole {
			t.Fatalf("(%s): %q whole, %q a byte at a time", from, whole, bytewise)
		}
		if err != nil {
			return
		}
		// The header keeps a first value that starts with U+FEFF from passing for a byte-order mark.
		for _, via := range []string{"format text, header", "format binary", "format csv, header", `format csv, header, escape '\', null 'a'`} {
			written := outcome(convert(t, strings.NewReader(data), twoTexts, from, via))
			if again := outcome(convert(t, strings.NewReader(written), twoTexts, via, "format text")); again != rows {
				t.Fatalf("(%s) by way of (%s): %q became %q", from, via, rows, again)
			}
		}
	})
}
