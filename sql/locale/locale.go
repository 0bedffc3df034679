// Package locale has the rules by which text is ordered, and by which its characters have a case.
//   - Only the locales of a language are linguistic. C and C.UTF-8 order by code point.
//   - Sort keys are stored in indexes, so those of a locale never change. A test holds them.
//
// It is not offered as API.
package locale

import (
	"bytes"
	"cmp"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// Locale is comparable, and its JSON form is stored. The zero value is C.
type Locale struct {
	// Order is the BCP 47 tag of the language whose order it has, or empty for that of code points.
	Order string `json:",omitempty"`
	Ctype Ctype  `json:",omitempty"`
	// Nondeterministic makes strings equal if the order does not tell them apart, whatever their bytes.
	Nondeterministic bool `json:",omitempty"`
}

var libcName = regexp.MustCompile(`^(?:(C)|([a-z]{2,3})_([A-Z]{2}))(\.(?i:utf-?8))?$`)

// Libc reads a name such as C, C.UTF-8 or en_US.UTF-8.
func Libc(name string) (_ Locale, found bool) {
	switch m := libcName.FindStringSubmatch(name); {
	case name == "C" || name == "POSIX":
		return Locale{}, true
	case m == nil:
		return Locale{}, false
	case m[1] != "":
		return Locale{Ctype: Unicode}, true
	default:
		l, err := ICU(m[2] + "-" + m[3])
		if l.Ctype == Full {
			l.Ctype = Unicode
		}
		return l, err == nil
	}
}

// options has the keys of a tag's extension -u- that package collate heeds, with their values.
var options = map[string]string{
	"ks": "level1 level2 level3", "kn": "true false", "kc": "true false", "kb": "true false", "ka": "noignore", "kf": "false",
	"co": "standard phonebk pinyin stroke",
}

// keywords has what stands in a tag for the keys and values of ICU's older form.
var keywords = map[string]string{
	"colstrength": "ks", "colnumeric": "kn", "colcaselevel": "kc", "colbackwards": "kb", "colalternate": "ka", "colcasefirst": "kf", "collation": "co",
	"primary": "level1", "secondary": "level2", "tertiary": "level3", "yes": "true", "no": "false", "non-ignorable": "noignore", "phonebook": "phonebk",
}

// asTag respells a name such as en@colNumeric=yes.
func asTag(name string) (string, error) {
	tag, list, _ := strings.Cut(name, "@")
	if tag == "" || tag == "root" {
		tag = "und"
	}
	separator := "-u-"
	for option := range strings.FieldsFuncSeq(strings.ToLower(list), func(r rune) bool { return r == ';' }) {
		key, value, _ := strings.Cut(option, "=")
		if options[keywords[key]] == "" {
			return "", pgerr.Unsupported(`the locale option "%s"`, key)
		}
		tag, separator = tag+separator+keywords[key]+"-"+cmp.Or(keywords[value], value), "-"
	}
	return tag, nil
}

// ICU reads a tag such as de, en-US or und-u-ks-level2, or a name such as en@colNumeric=yes.
func ICU(name string) (Locale, error) {
	standard, err := asTag(name)
	if err != nil {
		return Locale{}, err
	}
	tag, err := language.Parse(standard)
	if err != nil {
		return Locale{}, pgerr.New(pgerr.InvalidParameterValue, `ICU locale "%s" has unknown language "%s"`, name, name)
	}
	extension, _ := tag.Extension('u')
	for _, key := range extension.Tokens() {
		if len(key) != 2 {
			continue
		}
		value := tag.TypeForKey(key)
		if value == "" {
			value = "true"
			tag, _ = tag.SetTypeForKey(key, value) // both are well-formed
		}
		if key == "kf" && value == "lower" && tag.TypeForKey("kc") == "" && !upperFirst(tag) {
			continue // it is the usual order
		}
		if !strings.Contains(" "+options[key]+" ", " "+value+" ") {
			return Locale{}, pgerr.Unsupported(`the locale option "%s-%s"`, key, value)
		}
	}
	l := Locale{Order: tag.String(), Ctype: Full}
	if base, _, _ := tag.Raw(); base.String() == "tr" || base.String() == "az" {
		l.Ctype = Turkic
	}
	return l, nil
}

// upperFirst reports whether a language puts a capital before its small letter.
func upperFirst(tag language.Tag) bool {
	base, _, _ := tag.Raw()
	return base.String() == "da" || base.String() == "mt" || base.String() == "cu"
}

// Collator orders text by the rules of a language. Any number of goroutines may use it.
type Collator struct{ idle sync.Pool }

type collatorState struct {
	*collate.Collator
	buffer collate.Buffer
}

// NewCollator returns the collator of a linguistic locale.
func NewCollator(l Locale) *Collator {
	tag := language.Make(l.Order)
	return &Collator{sync.Pool{New: func() any { return &collatorState{Collator: collate.New(tag)} }}}
}

// Compare returns -1, 0 or +1. It goes by the keys, since a sort and an index must agree.
func (c *Collator) Compare(a, b []byte) int {
	s := c.idle.Get().(*collatorState)
	defer c.idle.Put(s)
	s.buffer.Reset()
	return bytes.Compare(s.Key(&s.buffer, a), s.Key(&s.buffer, b))
}

// AppendKey has add append the sort key of text, which lasts only for the call.
func (c *Collator) AppendKey(dst, text []byte, add func(dst, key []byte) []byte) []byte {
	s := c.idle.Get().(*collatorState)
	defer c.idle.Put(s)
	s.buffer.Reset()
	return add(dst, s.Key(&s.buffer, text))
}
