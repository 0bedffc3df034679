package copyfmt

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// charset is an encoding other than UTF-8.
type charset struct {
	name string
	encoding.Encoding
}

// ianaNames translates those of PostgreSQL's names that the registry spells otherwise.
// An empty translation marks an encoding that we lack.
var ianaNames = map[string]string{
	"LATIN7": "ISO-8859-13", "LATIN8": "ISO-8859-14", "LATIN9": "ISO-8859-15", "LATIN10": "ISO-8859-16",
	"KOI8": "KOI8-R", "KOI8R": "KOI8-R", "KOI8U": "KOI8-U", "WIN866": "IBM866",
	"SJIS": "Shift_JIS", "SHIFTJIS": "Shift_JIS", "EUCJP": "EUC-JP", "EUCKR": "EUC-KR", "UHC": "EUC-KR", "EUCCN": "GBK",
	"EUCTW": "", "EUCJIS2004": "", "SHIFTJIS2004": "", "JOHAB": "", "MULEINTERNAL": "",
}

// findCharset returns nil for the encodings that need no conversion.
func findCharset(given string) (*charset, *pgerr.Error) {
	name := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToUpper(r)
		}
		return -1
	}, given)
	iana, known := ianaNames[name]
	switch {
	case name == "UTF8", name == "UNICODE", name == "SQLASCII":
		return nil, nil
	case known:
	case strings.HasPrefix(name, "WIN"):
		iana = "windows-" + strings.TrimPrefix(name[len("WIN"):], "DOWS")
	case strings.HasPrefix(name, "ISO8859"):
		iana = "ISO-8859-" + name[len("ISO8859"):]
	case strings.HasPrefix(name, "LATIN"), name == "GBK", name == "GB18030", name == "BIG5":
		iana = name
	}
	found, _ := ianaindex.IANA.Encoding(iana) // nil says all that the error would
	switch {
	case found != nil:
		return &charset{strings.ToUpper(given), found}, nil
	case known:
		return nil, pgerr.Unsupported(`encoding "%s"`, given)
	}
	return nil, pgerr.New(pgerr.InvalidParameterValue, `argument to option "encoding" must be a valid encoding name`)
}

// encode converts text[start:] from UTF-8.
func (c *charset) encode(text []byte, start int) ([]byte, error) {
	encoded, err := c.NewEncoder().Bytes(text[start:])
	if err == nil {
		return append(text[:start], encoded...), nil
	}
	for _, r := range string(text[start:]) {
		if _, err := c.NewEncoder().String(string(r)); err != nil {
			return text[:start], pgerr.New(pgerr.UntranslatableCharacter,
				`character with byte sequence %s in encoding "UTF8" has no equivalent in encoding "%s"`, fmt.Sprintf("% #x", string(r)), c.name)
		}
	}
	return text[:start], err
}
