package numformat

import (
	"strings"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// layout spreads the digits of one number over a template's positions.
type layout struct {
	*Template
	out    []byte
	digits string // unsigned, with the point
	sign   byte
	places int // after the point

	position, read int // in the template's positions, and in digits
	blanks         int // positions ahead of the first digit
	last           int // the position that a trailing sign follows
	lastKept       int // the last of digits that FM keeps, or -1 for all

	signDone, inNumber, exhausted bool
}

func (t *Template) layOut(dst []byte, number string, places int) ([]byte, error) {
	l := layout{Template: t, out: dst, sign: '+', places: places, lastKept: -1}
	digits, negative := strings.CutPrefix(number, "-")
	l.digits = digits
	if negative {
		l.sign = '-'
	}
	before := t.before + t.shift
	whole, _, hasPoint := strings.Cut(digits, ".")
	l.blanks = max(0, before-len(whole))
	if len(whole) > before && !t.roman {
		l.digits, hasPoint = overflow(before, places), true
	}
	l.signDone = t.minus || !t.plus && !negative && t.compact && !t.anchored
	if t.compact && t.point && hasPoint {
		l.lastKept = max(len(strings.TrimRight(l.digits, "0"))-1, min(len(l.digits)-1, t.padTo-l.blanks))
	}
	l.last = before + places - 1
	if !t.point {
		l.last--
	}
	if l.blanks > 0 || !l.signDone {
		l.last++
	}
	for _, p := range t.parts {
		if l.exhausted {
			break
		}
		if err := l.put(p); err != nil {
			return nil, err
		}
	}
	return l.out, nil
}

// putOrBlank writes c if shown, and otherwise keeps its place.
func (l *layout) putOrBlank(c byte, shown bool) {
	if shown {
		l.out = append(l.out, c)
	} else if !l.compact {
		l.out = append(l.out, ' ')
	}
}

func (l *layout) putCased(text string, p part) {
	if p.text != p.pattern {
		text = strings.ToLower(text)
	}
	l.out = append(l.out, text...)
}

func (l *layout) put(p part) error {
	switch p.pattern {
	case "":
		l.out = append(l.out, p.text...)
	case "9", "0", ".", "D":
		if !l.roman {
			l.putLeadingSign()
			l.putDigit(p.pattern == "0")
			l.putTrailingSign()
			l.position++
		}
	case ",", "G":
		l.putOrBlank(',', l.inNumber)
	case "L":
		l.out = append(l.out, ' ')
	case "MI":
		l.putOrBlank('-', l.sign == '-')
	case "PL":
		l.putOrBlank('+', l.sign == '+')
	case "SG":
		l.out = append(l.out, l.sign)
	case "RN":
		for range romanWidth - len(l.digits) {
			l.putOrBlank(' ', false)
		}
		l.putCased(l.digits, p)
	case "TH":
		return l.putOrdinal(p)
	}
	return nil
}

func (l *layout) putOrdinal(p part) error {
	if l.roman || l.point || l.sign == '-' || l.digits[0] == '#' {
		return nil
	}
	n, suffix := len(l.digits), "TH"
	switch unit := l.digits[n-1] - '0'; {
	case unit > 9:
		return pgerr.New(pgerr.InvalidTextRepresentation, `"%s" is not a number`, l.digits)
	case unit <= 3 && (n == 1 || l.digits[n-2] != '1'):
		suffix = [...]string{"TH", "ST", "ND", "RD"}[unit]
	}
	l.putCased(suffix, p)
	return nil
}

func (l *layout) padding() bool { return l.padFrom >= 0 && l.position >= l.padFrom }

// atLoneZero reports whether the next digit is the zero of 0.5, which is not shown.
func (l *layout) atLoneZero() bool {
	return l.padFrom < 0 && l.read == 0 && l.digits[0] == '0' && l.places != 0
}

func (l *layout) endsAtPoint() bool { return l.lastKept >= 0 && l.digits[l.lastKept] == '.' }

func (l *layout) signTrails() bool {
	return l.anchored && (l.signAfter < 0 || l.signAfter == l.before+l.shift)
}

func (l *layout) putLeadingSign() {
	if l.signDone || l.position < l.blanks && !l.padding() || l.atLoneZero() && !l.endsAtPoint() || l.signTrails() {
		return
	}
	l.signDone = true
	if l.brackets {
		l.putOrBlank('<', l.sign == '-')
	} else {
		l.putOrBlank(l.sign, l.anchored || l.sign == '-')
	}
}

func (l *layout) putTrailingSign() {
	switch {
	case l.position != l.last || l.lastKept == l.read || l.exhausted:
	case l.brackets && l.signDone:
		l.putOrBlank('>', l.sign == '-')
	case l.signTrails():
		l.out = append(l.out, l.sign)
	}
}

func (l *layout) putDigit(forced bool) {
	l.inNumber = false
	if l.position < l.blanks {
		l.inNumber = l.padding()
		l.putOrBlank('0', l.inNumber)
		return
	}
	switch {
	case l.lastKept >= 0 && l.read > l.lastKept && !forced:
	case l.read >= len(l.digits):
		l.exhausted = true
	case l.atLoneZero():
		l.putOrBlank('0', l.endsAtPoint())
	default:
		l.out = append(l.out, l.digits[l.read])
		l.inNumber = l.digits[l.read] != '.'
	}
	l.read++
}
