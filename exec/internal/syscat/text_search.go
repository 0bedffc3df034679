package syscat

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/textsearch/token"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

const (
	pgTSDict     = 3600
	pgTSConfig   = 3602
	pgTSTemplate = 3764
)

var (
	templateOIDs  = map[string]oid{"simple": 3727, "snowball": 15099}
	searchClasses = map[oid]catalog.Class{types.Regconfig.OID: catalog.ClassSearchConfiguration, types.Regdictionary.OID: catalog.ClassSearchDictionary}
)

type searchConfigRow struct {
	OID                               oid
	Cfgname                           name
	Cfgnamespace, Cfgowner, Cfgparser oid
}

type searchMappingRow struct {
	Mapcfg                 oid
	Maptokentype, Mapseqno int32
	Mapdict                oid
}

type searchDictionaryRow struct {
	OID                                    oid
	Dictname                               name
	Dictnamespace, Dictowner, Dicttemplate oid
	Dictinitoption                         optional
}

type searchParserRow struct {
	OID                                                 oid
	Prsname                                             name
	Prsnamespace                                        oid
	Prsstart, Prstoken, Prsend, Prsheadline, Prslextype regproc
}

type searchTemplateRow struct {
	OID                  oid
	Tmplname             name
	Tmplnamespace        oid
	Tmplinit, Tmpllexize regproc
}

func init() {
	define(pgTSConfig, "pg_ts_config", func(s *snapshot) []searchConfigRow {
		return convert(every[*catalog.SearchConfiguration](s), func(c *catalog.SearchConfiguration) searchConfigRow {
			return searchConfigRow{c.OID, name(c.Name), c.Scope, s.OwnerOf(c), token.ParserOID}
		})
	})
	define(3603, "pg_ts_config_map", searchMappingRows)
	define(pgTSDict, "pg_ts_dict", func(s *snapshot) []searchDictionaryRow {
		return convert(every[*catalog.SearchDictionary](s), func(d *catalog.SearchDictionary) searchDictionaryRow {
			options := strings.Join(convert(d.Options, spellSearchOption), ", ")
			return searchDictionaryRow{d.OID, name(d.Name), d.Scope, s.OwnerOf(d), cmp.Or(templateOIDs[d.Template], d.OID), optional(options)}
		})
	})
	define(3601, "pg_ts_parser", func(*snapshot) []searchParserRow {
		return []searchParserRow{{OID: token.ParserOID, Prsname: "default", Prsnamespace: catalog.SystemSchema}}
	})
	define(pgTSTemplate, "pg_ts_template", searchTemplateRows)
	for kind, class := range map[string]catalog.Class{"config": catalog.ClassSearchConfiguration, "dict": catalog.ClassSearchDictionary} {
		function("pg_ts_"+kind+"_is_visible(oid) bool", func(c call) (vector.Value, error) {
			if o := c.Names().Object(c.oid(0)); o != nil && o.Class() == class {
				return vector.BoolValue(c.Names().ShortName(o) == quote.QuoteIdent(o.Head().Name)), nil
			}
			return vector.Null, nil
		})
	}
	function("pg_ts_parser_is_visible(oid) bool", func(c call) (vector.Value, error) { return trueOrNull(c.oid(0) == token.ParserOID), nil })
	function("pg_ts_template_is_visible(oid) bool", func(c call) (vector.Value, error) {
		return trueOrNull(slices.Contains(slices.Collect(maps.Values(templateOIDs)), c.oid(0))), nil
	})
}

// searchTemplateRows gives an extension's template the OID of its dictionary.
func searchTemplateRows(s *snapshot) (rows []searchTemplateRow) {
	for _, template := range slices.Sorted(maps.Keys(templateOIDs)) {
		rows = append(rows, searchTemplateRow{OID: templateOIDs[template], Tmplname: name(template), Tmplnamespace: catalog.SystemSchema})
	}
	for _, d := range every[*catalog.SearchDictionary](s) {
		if d.Extension != 0 {
			rows = append(rows, searchTemplateRow{OID: d.OID, Tmplname: name(d.Template), Tmplnamespace: d.Scope})
		}
	}
	return rows
}

func (d *dependencies) ofSearchDictionary(dictionary *catalog.SearchDictionary) {
	d.onObjects(addressOf(dictionary), dependsNormally, dictionary.Scope)
	d.onObjects(addressOf(dictionary), dependsAsMember, dictionary.Extension)
	d.onObjects(address{class: pgTSTemplate, id: dictionary.OID}, dependsAsMember, dictionary.Extension)
}

func searchMappingRows(s *snapshot) (rows []searchMappingRow) {
	for _, c := range every[*catalog.SearchConfiguration](s) {
		for _, t := range slices.Sorted(maps.Keys(c.Mappings)) {
			for i, dictionary := range c.Mappings[t] {
				rows = append(rows, searchMappingRow{c.OID, int32(t), int32(i + 1), dictionary})
			}
		}
	}
	return rows
}

func spellSearchOption(option catalog.SearchOption) string {
	if _, err := strconv.Atoi(option.Value); err == nil {
		return quote.QuoteIdent(option.Name) + " = " + option.Value
	}
	return quote.QuoteIdent(option.Name) + " = " + quote.QuoteLiteral(option.Value)
}
