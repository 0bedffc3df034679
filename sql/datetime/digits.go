package datetime

import "strconv"

func isDigit(c byte) bool { return c-'0' < 10 }

func isLetter(c byte) bool { return c|0x20-'a' < 26 }

func isSpace(c byte) bool { return c == ' ' || c-'\t' < 5 }

// span is the length of the prefix of s whose bytes pass the test.
func span(s string, test func(byte) bool) int {
	n := 0
	for n < len(s) && test(s[n]) {
		n++
	}
	return n
}

func appendTwo(dst []byte, n int) []byte { return append(dst, byte('0'+n/10), byte('0'+n%10)) }

// appendPadded writes n with at least the given number of digits.
func appendPadded(dst []byte, n int64, digits int) []byte {
	magnitude := uint64(n)
	if n < 0 {
		dst, magnitude = append(dst, '-'), -magnitude
	}
	for limit := uint64(10); digits > 1; digits, limit = digits-1, limit*10 {
		if magnitude < limit {
			dst = append(dst, '0')
		}
	}
	return strconv.AppendUint(dst, magnitude, 10)
}
