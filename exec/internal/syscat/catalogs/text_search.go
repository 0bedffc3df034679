package catalogs

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/internal/syscat/column"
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
	templateOIDs  = map[string]types.OID{"simple": 3727, "snowball": 15099}
	searchClasses = map[types.OID]catalog.Class{types.Regconfig.OID: catalog.ClassSearchConfiguration, types.Regdictionary.OID: catalog.ClassSearchDictionary}
)

type searchConfigRow struct {
	OID                               types.OID
	Cfgname                           column.Name
	Cfgnamespace, Cfgowner, Cfgparser types.OID
}

type searchMappingRow struct {
	Mapcfg                 types.OID
	Maptokentype, Mapseqno int32
	Mapdict                types.OID
}

type searchDictionaryRow struct {
	OID                                    types.OID
	Dictname                               column.Name
	Dictnamespace, Dictowner, Dicttemplate types.OID
	Dictinitoption                         column.Optional
}

type searchParserRow struct {
	OID                                                 types.OID
	Prsname                                             column.Name
	Prsnamespace                                        types.OID
	Prsstart, Prstoken, Prsend, Prsheadline, Prslextype column.Regproc
}

type searchTemplateRow struct {
	OID                  types.OID
	Tmplname             column.Name
	Tmplnamespace        types.OID
	Tmplinit, Tmpllexize column.Regproc
}

func init() {
	syscat.Define(pgTSConfig, "pg_ts_config", func(s *syscat.Snapshot) []searchConfigRow {
		return syscat.Convert(syscat.Every[*catalog.SearchConfiguration](s), func(c *catalog.SearchConfiguration) searchConfigRow {
			return searchConfigRow{c.OID, column.Name(c.Name), c.Scope, s.OwnerOf(c), token.ParserOID}
		})
	})
	syscat.Define(3603, "pg_ts_config_map", searchMappingRows)
	syscat.Define(pgTSDict, "pg_ts_dict", func(s *syscat.Snapshot) []searchDictionaryRow {
		return syscat.Convert(syscat.Every[*catalog.SearchDictionary](s), func(d *catalog.SearchDictionary) searchDictionaryRow {
			options := strings.Join(syscat.Convert(d.Options, spellSearchOption), ", ")
			return searchDictionaryRow{d.OID, column.Name(d.Name), d.Scope, s.OwnerOf(d), cmp.Or(templateOIDs[d.Template], d.OID), column.Optional(options)}
		})
	})
	syscat.Define(3601, "pg_ts_parser", func(*syscat.Snapshot) []searchParserRow {
		return []searchParserRow{{OID: token.ParserOID, Prsname: "default", Prsnamespace: catalog.SystemSchema}}
	})
	syscat.Define(pgTSTemplate, "pg_ts_template", searchTemplateRows)
	for kind, class := range map[string]catalog.Class{"config": catalog.ClassSearchConfiguration, "dict": catalog.ClassSearchDictionary} {
		syscat.DefineFunction("pg_ts_"+kind+"_is_visible(oid) bool", func(c syscat.Call) (vector.Value, error) {
			if o := c.Names().Object(c.OID(0)); o != nil && o.Class() == class {
				return vector.BoolValue(c.Names().ShortName(o) == quote.QuoteIdent(o.Head().Name)), nil
			}
			return vector.Null, nil
		})
	}
	syscat.DefineFunction("pg_ts_parser_is_visible(oid) bool", func(c syscat.Call) (vector.Value, error) { return trueOrNull(c.OID(0) == token.ParserOID), nil })
	syscat.DefineFunction("pg_ts_template_is_visible(oid) bool", func(c syscat.Call) (vector.Value, error) {
		return trueOrNull(slices.Contains(slices.Collect(maps.Values(templateOIDs)), c.OID(0))), nil
	})
}

// searchTemplateRows gives an extension's template the OID of its dictionary.
func searchTemplateRows(s *syscat.Snapshot) (rows []searchTemplateRow) {
	for _, template := range slices.Sorted(maps.Keys(templateOIDs)) {
		rows = append(rows, searchTemplateRow{OID: templateOIDs[template], Tmplname: column.Name(template), Tmplnamespace: catalog.SystemSchema})
	}
	for _, d := range syscat.Every[*catalog.SearchDictionary](s) {
		if d.Extension != 0 {
			rows = append(rows, searchTemplateRow{OID: d.OID, Tmplname: column.Name(d.Template), Tmplnamespace: d.Scope})
		}
	}
	return rows
}

func (d *dependencies) ofSearchDictionary(dictionary *catalog.SearchDictionary) {
	d.onObjects(addressOf(dictionary), dependsNormally, dictionary.Scope)
	d.onObjects(addressOf(dictionary), dependsAsMember, dictionary.Extension)
	d.onObjects(address{class: pgTSTemplate, id: dictionary.OID}, dependsAsMember, dictionary.Extension)
}

func searchMappingRows(s *syscat.Snapshot) (rows []searchMappingRow) {
	for _, c := range syscat.Every[*catalog.SearchConfiguration](s) {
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
