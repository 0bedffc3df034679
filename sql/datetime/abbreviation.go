package datetime

import (
	"strings"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// fixedAbbreviations gives, by offset, the abbreviations that have always meant the same.
var fixedAbbreviations = map[string]string{
	"-10": "hst taht", "-9:30": "mart", "-9": "akst gamt", "-8": "pst akdt", "-7": "mst pdt", "-6": "cst mdt galt",
	"-5": "est cdt act cot pet", "-4": "ast edt bot amt", "-3:30": "nst nft", "-3": "adt brt bra clst gft pmst pyst uyt wgt",
	"-2:30": "ndt", "-2": "brst fnt pmdt uyst wgst", "-1": "azot egt fnst",
	"+0": "utc ut uct gmt z zulu wet azost egst", "+1": "cet met mez bst wat wetdst",
	"+2": "cest cetdst mest mesz metdst eet ist sast bdst", "+3": "eest eetdst eat fet idt", "+3:30": "irt",
	"+4": "msd mut ret sct", "+4:30": "aft", "+5": "pkt mvt tft uzt must", "+5:45": "npt",
	"+6": "almt bdt btt pkst uzst xjt yekst", "+6:30": "mmt", "+7": "ict cxt wast almst",
	"+8": "awst cct hkt bnt bort myt pht wadt", "+8:45": "acwst", "+9": "jst kst awsst pwt jayt ulast",
	"+9:30": "acst cast", "+10": "aest chut ddut kdt ligt mpt pgt trut yapt", "+10:30": "acdt acsst cadt lhst sadt",
	"+11": "aedt aesst pont vut", "+12": "nzst nzt fjt gilt mht tvt wakt wft", "+12:45": "chast",
	"+13": "nzdt fjst tot", "+13:45": "chadt",
}

// shiftingAbbreviations gives the zone whose history decides what each of the others means.
var shiftingAbbreviations = map[string]string{
	"msk": "Europe/Moscow", "art": "America/Argentina/Buenos_Aires", "clt": "America/Santiago",
	"vet": "America/Caracas", "pyt": "America/Asuncion", "gyt": "America/Guyana", "sgt": "Asia/Singapore",
	"lkt": "Asia/Colombo", "irkt": "Asia/Irkutsk", "krat": "Asia/Krasnoyarsk", "magt": "Asia/Magadan",
	"novt": "Asia/Novosibirsk", "omst": "Asia/Omsk", "vlat": "Asia/Vladivostok", "yakt": "Asia/Yakutsk",
	"yekt": "Asia/Yekaterinburg", "azt": "Asia/Baku", "get": "Asia/Tbilisi", "lhdt": "Australia/Lord_Howe",
}

var fixedByAbbreviation = func() map[string]*Zone {
	zones := map[string]*Zone{}
	for offset, names := range fixedAbbreviations {
		east, _ := posixSeconds(offset)
		for name := range strings.FieldsSeq(names) {
			zones[name] = &Zone{name: name, offset: east, abbreviation: strings.ToUpper(name)}
		}
	}
	return zones
}()

// abbreviated finds a zone by a lower-case abbreviation.
func abbreviated(word string) (*Zone, bool) {
	if zone, ok := fixedByAbbreviation[word]; ok {
		return zone, true
	}
	name, ok := shiftingAbbreviations[word]
	if !ok {
		return nil, false
	}
	zone, ok := LoadZone(name)
	if !ok {
		return nil, false
	}
	return &Zone{name: name, rules: zone.rules, offset: zone.offset, abbreviation: strings.ToUpper(word)}, true
}

// FindZone resolves the zone argument of a function, where an abbreviation wins over a name.
func FindZone(name string) (*Zone, error) {
	if zone, ok := abbreviated(strings.ToLower(name)); ok {
		return zone, nil
	}
	if zone, ok := LoadZone(name); ok {
		return zone, nil
	}
	return nil, errUnknownZone(name)
}

// FindCalendarZone is FindZone for arithmetic, where an abbreviation that has shifted stands for its whole zone.
func FindCalendarZone(name string) (*Zone, error) {
	zone, err := FindZone(name)
	if err != nil || zone.fixed() {
		return zone, err
	}
	return &Zone{name: zone.name, rules: zone.rules}, nil
}

// IntervalZone returns the zone that is an interval east of Greenwich. It has no name.
func IntervalZone(iv Interval) (*Zone, error) {
	if iv.Months != 0 || iv.Days != 0 {
		return nil, pgerr.New(pgerr.InvalidParameterValue, `interval time zone "%s" must not include months or days`,
			iv.AppendText(nil, IntervalPostgres))
	}
	return &Zone{offset: int(int32(iv.Micros / Second))}, nil
}

func errUnknownZone(name string) *pgerr.Error {
	return pgerr.New(pgerr.InvalidParameterValue, `time zone "%s" not recognized`, name)
}
