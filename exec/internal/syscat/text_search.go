package syscat

import (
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
	pgTSDict   = 3600
	pgTSConfig = 3602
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
			return searchDictionaryRow{d.OID, name(d.Name), d.Scope, s.OwnerOf(d), templateOIDs[d.Template], optional(options)}
		})
	})
	define(3601, "pg_ts_parser", func(*snapshot) []searchParserRow {
		return []searchParserRow{{OID: token.ParserOID, Prsname: "default", Prsnamespace: catalog.SystemSchema}}
	})
	define(3764, "pg_ts_template", func(*snapshot) []searchTemplateRow {
		return convert(slices.Sorted(maps.Keys(templateOIDs)), func(template string) searchTemplateRow {
			return searchTemplateRow{OID: templateOIDs[template], Tmplname: name(template), Tmplnamespace: catalog.SystemSchema}
		})
	})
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
