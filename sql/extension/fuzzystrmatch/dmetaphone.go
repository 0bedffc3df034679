package fuzzystrmatch

import (
	"strings"

	"github.com/tributarydb/tributary/sql/locale"
)

// Double Metaphone is Lawrence Philips's code of four letters, with a second one for another way of saying the name.

// reading is how some letters may sound, and their number.
type reading struct {
	usual, other string
	letters      int
}

func says(sound string, letters int) reading { return reading{sound, sound, letters} }

// name is a place in a name that is followed by spaces.
type name struct {
	place
	last int
	// slavic is set if it looks Slavic or Germanic, and germanic if it starts as only the latter do.
	slavic, germanic bool
}

// has reports whether any of some words, separated by commas, stands at a distance.
func (n name) has(offset int, words string) bool {
	for word := range strings.SplitSeq(words, ",") {
		if i := n.at + offset; i >= 0 && i < len(n.word) && strings.HasPrefix(n.word[i:], word) {
			return true
		}
	}
	return false
}

func (n name) begins(words string) bool { return n.has(-n.at, words) }
func (n name) vowel(offset int) bool    { return n.among(offset, vowels+"Y") }

// absorbing is the reading of a letter that takes in the next, if that is one of some.
func (n name) absorbing(sound, letters string) reading {
	if n.among(1, letters) {
		return says(sound, 2)
	}
	return says(sound, 1)
}

func doubleMetaphone(text []byte) (usual, other string) {
	const length = 4
	n := name{place: place{word: string(locale.ASCII.AppendUpper(nil, text)) + "     "}, last: len(text) - 1}
	n.slavic, n.germanic = strings.ContainsAny(n.word, "WK") || strings.Contains(n.word, "CZ"), n.begins("VAN ,VON ,SCH")
	if n.begins("X") {
		usual, other, n.at = "S", "S", 1
	} else if n.begins("GN,KN,PN,WR,PS") {
		n.at = 1
	}
	for n.at <= n.last && min(len(usual), len(other)) < length {
		r := n.read()
		usual, other, n.at = usual+r.usual, other+r.other, n.at+r.letters
		usual, other = usual[:min(len(usual), length)], other[:min(len(other), length)]
	}
	return usual, other
}

func (n name) read() reading {
	switch c := n.letter(0); {
	case n.vowel(0) && n.at == 0:
		return says("A", 1)
	case c == 'C':
		return n.readC()
	case c == 'G':
		return n.readG()
	case c == 'J':
		return n.readJ()
	case c == 'S':
		return n.readS()
	case c == 'T':
		return n.readT()
	case c == 'W':
		return n.readW()
	case c == 'Z':
		return n.readZ()
	case c == 'B':
		return n.absorbing("P", "B")
	case n.has(0, "DGI,DGE,DGY"):
		return says("J", 3)
	case n.has(0, "DG"):
		return says("TK", 2)
	case c == 'D':
		return n.absorbing("T", "TD")
	case c == 'H' && (n.at == 0 || n.vowel(-1)) && n.vowel(1):
		return says("H", 2)
	case n.has(0, "LL") && (n.at == n.last-2 && n.has(-1, "ILLO,ILLA,ALLE") ||
		(n.has(n.last-1-n.at, "AS,OS") || n.has(n.last-n.at, "A,O")) && n.has(-1, "ALLE")):
		return reading{"L", "", 2} // Spanish
	case n.has(-1, "UMB") && (n.at+1 == n.last || n.has(2, "ER")):
		return says("M", 2)
	case n.has(0, "PH"):
		return says("F", 2)
	case c == 'P':
		return n.absorbing("P", "PB")
	case c == 'R' && n.at == n.last && !n.slavic && n.has(-2, "IE") && !n.has(-4, "ME,MA"):
		return reading{"", "R", 1} // French
	case c == 'Q':
		return n.absorbing("K", "Q")
	case c == 'V':
		return n.absorbing("F", "V")
	case c == 'X' && (n.at != n.last || !n.has(-2, "AU,OU")):
		return n.absorbing("KS", "CX")
	case n.among(0, "FKLMNR"):
		return n.absorbing(string(c), string(c))
	}
	return says("", 1)
}

func (n name) readC() reading {
	switch {
	case n.at > 1 && !n.vowel(-2) && n.has(-1, "ACH") && n.letter(2) != 'I' && (n.letter(2) != 'E' || n.has(-2, "BACHER,MACHER")),
		n.has(0, "CHIA"):
		return says("K", 2)
	case n.at == 0 && n.has(0, "CAESAR"):
		return says("S", 2)
	case n.has(0, "CH"):
		return n.readCH()
	case n.has(0, "CZ") && !n.has(-2, "WICZ"):
		return reading{"S", "X", 2}
	case n.has(1, "CIA"):
		return says("X", 3)
	case n.has(0, "CC") && (n.at != 1 || !n.begins("M")):
		if !n.among(2, "IEH") || n.has(2, "HU") {
			return says("K", 2)
		} else if n.at == 1 && n.begins("A") || n.has(-1, "UCCEE,UCCES") {
			return says("KS", 3)
		}
		return says("X", 3)
	case n.has(0, "CK,CG,CQ"):
		return says("K", 2)
	case n.has(0, "CIO,CIE,CIA"):
		return reading{"S", "X", 2}
	case n.among(1, softeners):
		return says("S", 2)
	case n.has(1, " C, Q, G"):
		return says("K", 3)
	case n.has(1, "CE,CI"):
		return says("K", 1)
	}
	return n.absorbing("K", "CKQ")
}

func (n name) readCH() reading {
	switch {
	case n.at > 0 && n.has(0, "CHAE"):
		return reading{"K", "X", 2}
	case n.at == 0 && n.has(1, "HARAC,HARIS,HOR,HYM,HIA,HEM") && !n.has(0, "CHORE"), n.germanic, n.has(-2, "ORCHES,ARCHIT,ORCHID"),
		n.among(2, "TS"), (n.among(-1, "AOUE") || n.at == 0) && n.among(2, "LRNMBHFVW "), n.at > 0 && n.begins("MC"):
		return says("K", 2)
	case n.at > 0:
		return reading{"X", "K", 2}
	}
	return says("X", 2)
}

func (n name) readG() reading {
	switch {
	case n.has(0, "GH"):
		return n.readGH()
	case n.has(0, "GN") && n.at == 1 && n.vowel(-1) && !n.slavic:
		return reading{"KN", "N", 2}
	case n.has(0, "GN") && !n.has(2, "EY") && !n.slavic:
		return reading{"N", "KN", 2}
	case n.has(0, "GN"):
		return says("KN", 2)
	case n.has(1, "LI") && !n.slavic:
		return reading{"KL", "L", 2}
	case n.at == 0 && n.has(1, "Y,ES,EP,EB,EL,EY,IB,IL,IN,IE,EI,ER"),
		n.has(1, "ER,Y") && !n.begins("DANGER,RANGER,MANGER") && !n.has(-1, "E,I,RGY,OGY"):
		return reading{"K", "J", 2}
	case !n.among(1, softeners) && !n.has(-1, "AGGI,OGGI"):
		return n.absorbing("K", "G")
	case n.germanic || n.has(1, "ET"):
		return says("K", 2)
	case n.has(1, "IER "):
		return says("J", 2)
	}
	return reading{"J", "K", 2}
}

func (n name) readGH() reading {
	switch {
	case n.at == 0 && n.letter(2) == 'I':
		return says("J", 2)
	case !n.vowel(-1):
		return says("K", 2)
	case n.among(-2, "BHD") || n.among(-3, "BHD") || n.among(-4, "BH"), n.letter(-1) == 'I':
		return says("", 2)
	case n.letter(-1) == 'U' && n.among(-3, "CGLRT"):
		return says("F", 2)
	}
	return says("K", 2)
}

func (n name) readJ() reading {
	r := n.absorbing("J", "J")
	switch {
	case n.at == 0 && n.has(0, "JOSE ") || n.begins("SAN "):
		return says("H", 1)
	case n.has(0, "JOSE"):
		return reading{"J", "H", 1}
	case n.at == 0:
		r.other = "A"
	case n.vowel(-1) && !n.slavic && n.among(1, "AO"):
		r.other = "H"
	case n.at == n.last:
		r.other = ""
	case n.among(1, "LTKSNMBZ") || n.among(-1, "SKL"):
		r.usual, r.other = "", ""
	}
	return r
}

func (n name) readS() reading {
	switch {
	case n.has(-1, "ISL,YSL"):
		return says("", 1)
	case n.at == 0 && n.has(0, "SUGAR"):
		return reading{"X", "S", 1}
	case n.has(0, "SHEIM,SHOEK,SHOLM,SHOLZ"):
		return says("S", 2)
	case n.has(0, "SH"):
		return says("X", 2)
	case n.has(0, "SIO,SIA") && n.slavic, n.has(0, "SCI,SCE,SCY"):
		return says("S", 3)
	case n.has(0, "SIO,SIA"):
		return reading{"S", "X", 3}
	case n.has(0, "SZ"):
		return reading{"S", "X", 2}
	case n.at == 0 && n.among(1, "MNLW"):
		return reading{"S", "X", 1}
	case n.has(0, "SCHER,SCHEN"):
		return reading{"X", "SK", 3}
	case n.has(0, "SCH") && !n.has(3, "OO,UY,ED,EM"):
		if n.at == 0 && !n.vowel(3) && n.letter(3) != 'W' {
			return reading{"X", "S", 3}
		}
		return says("X", 3)
	case n.has(0, "SC"):
		return says("SK", 3)
	case n.at == n.last && n.has(-2, "AI,OI"):
		return reading{"", "S", 1} // French
	}
	return n.absorbing("S", "S")
}

func (n name) readT() reading {
	switch {
	case n.has(0, "TION,TIA,TCH"):
		return says("X", 3)
	case !n.has(0, "TH,TTH"):
		return n.absorbing("T", "TD")
	case n.has(2, "OM,AM") || n.germanic:
		return says("T", 2)
	}
	return reading{"0", "T", 2}
}

func (n name) readW() reading {
	if n.has(0, "WR") {
		return says("R", 2)
	}
	r := says("", 1)
	if n.at == 0 && n.vowel(1) {
		r = reading{"A", "F", 1}
	} else if n.at == 0 && n.has(0, "WH") {
		r = says("A", 1)
	}
	if n.at == n.last && n.vowel(-1) || n.has(-1, "EWSKI,EWSKY,OWSKI,OWSKY") || n.begins("SCH") {
		r.other += "F"
	} else if n.has(0, "WICZ,WITZ") {
		r = reading{r.usual + "TS", r.other + "FX", 4}
	}
	return r
}

func (n name) readZ() reading {
	if n.has(0, "ZH") {
		return says("J", 2)
	}
	r := n.absorbing("S", "Z")
	if n.has(1, "ZO,ZI,ZA") || n.slavic && n.at > 0 && n.letter(-1) != 'T' {
		r.other = "TS"
	}
	return r
}
