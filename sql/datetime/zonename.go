package datetime

import (
	"encoding/binary"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// LoadZone finds a zone by its tz database name in any case, or reads a POSIX specification.
func LoadZone(name string) (*Zone, bool) {
	if len(name) > 255 {
		return nil, false
	}
	name = strings.ToUpper(name)
	if name == "UTC" {
		return nil, true
	}
	if zone, ok := namedZones.Load(name); ok {
		return zone.(*Zone), true
	}
	if zone := loadNamed(name); zone != nil {
		namedZones.Store(name, zone)
		return zone, true
	}
	zone := parsePOSIX(name)
	return zone, zone != nil
}

// namedZones holds only names in the tz database, which bounds it.
var namedZones sync.Map

var (
	zoneName = regexp.MustCompile(`^[A-Z][A-Z0-9_+/-]*$`)
	zoneWord = regexp.MustCompile(`[A-Z]+`)
	// irregularWords are the words of zone names that are not simply capitalised.
	irregularWords = func() map[string]string {
		words := map[string]string{}
		for word := range strings.FieldsSeq(`ACT BajaNorte BajaSur CDT CET CHAT CST ComodRivadavia DeNoronha
			DumontDUrville EDT EET EST EasterIsland GB GMT HST IN LHI MDT MET MST McMurdo NSW NZ PDT PRC PST
			ROC ROK SU UCT US UTC WET au es of`) {
			words[strings.ToUpper(word)] = word
		}
		return words
	}()
)

// loadNamed restores the case of an upper-case name, because Go can neither list zones nor ignore case.
func loadNamed(name string) *Zone {
	if !zoneName.MatchString(name) || name == "LOCAL" {
		return nil
	}
	name = zoneWord.ReplaceAllStringFunc(name, func(word string) string {
		if irregular, ok := irregularWords[word]; ok {
			return irregular
		}
		return word[:1] + strings.ToLower(word[1:])
	})
	rules, err := time.LoadLocation(name)
	if err != nil {
		return nil
	}
	now := time.Unix(0, 0).In(rules)
	if start, end := now.ZoneBounds(); start.IsZero() && end.IsZero() {
		abbreviation, offset := now.Zone()
		return &Zone{name: name, offset: offset, abbreviation: abbreviation}
	}
	return &Zone{name: name, rules: rules}
}

const (
	posixOffset = `[+-]?\d+(?::\d\d?){0,2}`
	posixRule   = `,(?:M(?:[1-9]|1[0-2])\.[1-5]\.[0-6]|J?\d{1,3})(?:/` + posixOffset + `)?`
)

var posixZone = regexp.MustCompile(`^(<[^>]*>|[^<\d,+-]*)(` + posixOffset + `)(?:(<[^>]+>|[^<\d,+-]+)(` +
	posixOffset + `)?(` + posixRule + posixRule + `)?)?$`)

// parsePOSIX reads a zone such as UTC+3 or CET-1CEST,M3.5.0,M10.5.0/3, whose offsets count west.
func parsePOSIX(name string) *Zone {
	m := posixZone.FindStringSubmatch(name)
	if m == nil {
		return nil
	}
	standard, daylight := strings.Trim(m[1], "<>"), strings.Trim(m[3], "<>")
	west, ok := posixSeconds(m[2])
	if _, daylightOK := posixSeconds(m[4]); !ok || !daylightOK {
		return nil
	}
	if daylight == "" {
		return &Zone{name: name, offset: -west, abbreviation: standard}
	}
	footer := fmt.Sprintf("<%s>%s<%s>%s%s", standard, m[2], daylight, m[4], m[5])
	rules, err := time.LoadLocationFromTZData(name, zoneFile(-west, footer))
	if err != nil {
		return nil
	}
	return &Zone{name: name, rules: rules}
}

func posixSeconds(text string) (int, bool) {
	if text == "" {
		return 0, true
	}
	seconds, unit, limit := 0, 3600, 167
	for part := range strings.SplitSeq(strings.TrimLeft(text, "+-"), ":") {
		n, err := strconv.Atoi(part)
		if err != nil || n > limit {
			return 0, false
		}
		seconds, unit, limit = seconds+n*unit, unit/60, 59
	}
	if text[0] == '-' {
		seconds = -seconds
	}
	return seconds, true
}

// zoneFile builds a TZif file with no transitions, so that Go applies the rule in its footer at all times.
func zoneFile(offset int, footer string) []byte {
	block := append([]byte("TZif2"), make([]byte, 15)...)
	for _, count := range []uint32{0, 0, 0, 0, 1, 1} { // one local time type, one byte of names
		block = binary.BigEndian.AppendUint32(block, count)
	}
	block = append(binary.BigEndian.AppendUint32(block, uint32(offset)), 0, 0, 0)
	return append(append(block, block...), "\n"+footer+"\n"...)
}
