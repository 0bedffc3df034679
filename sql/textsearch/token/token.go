// Package token splits a text into words, numbers, addresses, markup and blanks, as PostgreSQL's default parser does.
// Which characters are letters is Unicode's to say, whatever the database's locale.
// It is not offered as API.
package token

import (
	"strings"
	"unicode"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// ParserOID is that of pg_catalog.default, the only parser.
const ParserOID = 3722

// CheckParser refuses the name of any other.
func CheckParser(name []string) error {
	if joined := strings.Join(name, "."); joined != "default" && joined != "pg_catalog.default" {
		return pgerr.New(pgerr.UndefinedObject, `text search parser "%s" does not exist`, joined)
	}
	return nil
}

// Type is the kind of a token. The numbers are PostgreSQL's, and are stored.
type Type uint8

// The types.
const (
	ASCIIWord Type = iota + 1
	Word
	NumWord
	Email
	URL
	Host
	Scientific
	Version
	NumPart
	Part
	ASCIIPart
	Blank
	Tag
	Protocol
	NumCompound
	ASCIICompound
	Compound
	URLPath
	File
	Decimal
	Signed
	Unsigned
	Entity

	// Last is the greatest.
	Last = Entity
)

var names = [...]struct{ alias, description string }{
	ASCIIWord:     {"asciiword", "Word, all ASCII"},
	Word:          {"word", "Word, all letters"},
	NumWord:       {"numword", "Word, letters and digits"},
	Email:         {"email", "Email address"},
	URL:           {"url", "URL"},
	Host:          {"host", "Host"},
	Scientific:    {"sfloat", "Scientific notation"},
	Version:       {"version", "Version number"},
	NumPart:       {"hword_numpart", "Hyphenated word part, letters and digits"},
	Part:          {"hword_part", "Hyphenated word part, all letters"},
	ASCIIPart:     {"hword_asciipart", "Hyphenated word part, all ASCII"},
	Blank:         {"blank", "Space symbols"},
	Tag:           {"tag", "XML tag"},
	Protocol:      {"protocol", "Protocol head"},
	NumCompound:   {"numhword", "Hyphenated word, letters and digits"},
	ASCIICompound: {"asciihword", "Hyphenated word, all ASCII"},
	Compound:      {"hword", "Hyphenated word, all letters"},
	URLPath:       {"url_path", "URL path"},
	File:          {"file", "File or path name"},
	Decimal:       {"float", "Decimal notation"},
	Signed:        {"int", "Signed integer"},
	Unsigned:      {"uint", "Unsigned integer"},
	Entity:        {"entity", "XML entity"},
}

// Alias is its name in SQL.
func (t Type) Alias() string { return names[t].alias }

// Description is what ts_token_type says of it.
func (t Type) Description() string { return names[t].description }

// Named finds a type by its Alias.
func Named(alias string) (Type, bool) {
	for t := ASCIIWord; t <= Last; t++ {
		if t.Alias() == alias {
			return t, true
		}
	}
	return 0, false
}

// HasParts reports whether a token's text comes again, as the tokens after it.
func (t Type) HasParts() bool {
	return t == URL || t == NumCompound || t == ASCIICompound || t == Compound
}

// IsFiller reports whether it is a blank or markup, which no built-in configuration indexes.
func (t Type) IsFiller() bool { return t == Blank || t == Tag || t == Protocol || t == Entity }

// IsNumber reports whether it is a number of any form.
func (t Type) IsNumber() bool {
	return t == Scientific || t == Version || t == Decimal || t == Signed || t == Unsigned
}

func isDigit(c byte) bool       { return '0' <= c && c <= '9' }
func isASCIILetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isASCIIAlnum(c byte) bool  { return isDigit(c) || isASCIILetter(c) }

// isLetter takes in the digits of other scripts, as C libraries do.
func isLetter(r rune) bool {
	if r <= unicode.MaxASCII {
		return isASCIILetter(byte(r))
	}
	return unicode.In(r, unicode.L, unicode.Nl, unicode.Nd, unicode.Other_Alphabetic, unicode.Other_Lowercase, unicode.Other_Uppercase)
}

// isMark is for the characters that continue a word, but start none.
func isMark(r rune) bool { return r > unicode.MaxASCII && unicode.In(r, unicode.M, unicode.Cf) }

// IsAlphanumeric reports whether r is a letter or a digit.
func IsAlphanumeric(r rune) bool { return '0' <= r && r <= '9' || isLetter(r) }

// IsSpace leaves out the spaces that do not break a line.
func IsSpace(r rune) bool {
	return unicode.IsSpace(r) && r != 0x85 && r != 0xa0 && r != 0x2007 && r != 0x202f
}
