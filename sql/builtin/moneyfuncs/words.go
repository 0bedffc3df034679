package moneyfuncs

import (
	"strings"

	"github.com/tributarydb/tributary/sql/vector"
)

var (
	units = strings.Fields(`zero one two three four five six seven eight nine ten
		eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen`)
	tens      = strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety")
	thousands = []string{"", " thousand ", " million ", " billion ", " trillion ", " quadrillion "}
)

// spell writes a number below 1,000.
func spell(n uint64) string {
	switch rest := n % 100; {
	case n < 20:
		return units[n]
	case n < 100 && n%10 == 0:
		return tens[n/10-2]
	case n < 100:
		return tens[n/10-2] + " " + units[n%10]
	case rest == 0:
		return units[n/100] + " hundred"
	case rest < 20:
		return units[n/100] + " hundred and " + units[rest]
	default:
		return units[n/100] + " hundred " + spell(rest)
	}
}

func counted(n uint64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return " " + noun
}

func inWords(v vector.Value) vector.Value {
	cents, sign, text := uint64(v.Word), "", ""
	if v.Word < 0 {
		cents, sign = -cents, "minus "
	}
	for i, left := 0, cents/100; left > 0; i, left = i+1, left/1000 {
		if left%1000 > 0 {
			text = spell(left%1000) + thousands[i] + text
		}
	}
	if cents < 100 {
		text = units[0]
	}
	text = sign + text + counted(cents/100, "dollar") + " and " + spell(cents%100) + counted(cents%100, "cent")
	return vector.StringValue(strings.ToUpper(text[:1]) + text[1:])
}
