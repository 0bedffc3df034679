package catalog

import (
	"slices"
	"strings"
	"sync"

	"github.com/tributarydb/tributary/sql/locale"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
)

// LocaleSpec is a locale, with the names that it was asked for by. The zero value is C.
type LocaleSpec struct {
	Locale locale.Locale `json:",omitzero"`
	// Collate and Ctype are the C library's names. ICU is set if that is the provider.
	Collate, Ctype, ICU string `json:",omitempty"`
}

// UnicodeLocale is that of a new database.
var UnicodeLocale = LocaleSpec{Locale: locale.Locale{Ctype: locale.Unicode}, Collate: "C.UTF-8", Ctype: "C.UTF-8"}

// Collation is a user's collation, or a built-in one.
type Collation struct {
	Header
	LocaleSpec
}

// Class implements Object.
func (*Collation) Class() Class { return ClassCollation }

// regions gives the built-in linguistic collations their OIDs, which are stored. So it only ever grows at its end.
// A language stands for the first of its regions.
const regions = `af-ZA ar-EG ar-SA az-AZ be-BY bg-BG bn-BD bs-BA ca-ES cs-CZ cy-GB da-DK de-DE de-AT de-CH el-GR en-US en-AU en-CA en-GB
	en-IE en-IN en-NZ en-SG en-ZA es-ES es-AR es-CL es-CO es-MX es-US et-EE fa-IR fi-FI fo-FO fr-FR fr-BE fr-CA fr-CH ga-IE gu-IN he-IL
	hi-IN hr-HR hu-HU hy-AM id-ID is-IS it-IT it-CH ja-JP ka-GE kk-KZ km-KH kn-IN ko-KR lt-LT lv-LV mk-MK ml-IN mr-IN ms-MY mt-MT nb-NO
	nl-NL nl-BE nn-NO pa-IN pl-PL pt-PT pt-BR ro-RO ru-RU si-LK sk-SK sl-SI sq-AL sr-RS sv-SE sv-FI sw-KE ta-IN te-IN th-TH tr-TR uk-UA
	ur-PK vi-VN zh-CN zh-HK zh-TW`

// BuiltInCollations lists those in pg_catalog, in OID order. The first is "default", whose locale is each database's own.
var BuiltInCollations = sync.OnceValue(func() (all []*Collation) {
	add := func(oid types.OID, name string, spec LocaleSpec) {
		if spec.ICU != "" {
			spec.Locale, _ = locale.ICU(spec.ICU) // a test holds that each is linguistic
		} else if spec.Ctype = spec.Collate; spec.Collate != "" {
			spec.Locale, _ = locale.Libc(spec.Collate)
		}
		if !slices.ContainsFunc(all, func(c *Collation) bool { return c.Name == name }) {
			all = append(all, &Collation{Header{OID: oid, Scope: SystemSchema, Name: name}, spec})
		}
	}
	add(types.DefaultCollationOID, "default", LocaleSpec{})
	add(types.CCollationOID, "C", LocaleSpec{Collate: "C"})
	add(951, "POSIX", LocaleSpec{Collate: "POSIX"})
	add(962, "ucs_basic", LocaleSpec{Collate: "C"})
	add(963, "unicode", LocaleSpec{ICU: "und"})
	add(14998, "C.utf8", LocaleSpec{Collate: "C.utf8"})
	add(14999, "und-x-icu", LocaleSpec{ICU: "und"})
	for i, tag := range strings.Fields(regions) {
		oid, language, libc := types.OID(15000+4*i), tag[:2], strings.Replace(tag, "-", "_", 1)
		add(oid, language+"-x-icu", LocaleSpec{ICU: language})
		add(oid+1, tag+"-x-icu", LocaleSpec{ICU: tag})
		add(oid+2, libc+".utf8", LocaleSpec{Collate: libc + ".utf8"})
		add(oid+3, libc, LocaleSpec{Collate: libc + ".utf8"})
	}
	return all
})

func builtInCollation(matches func(*Collation) bool) *Collation {
	if i := slices.IndexFunc(BuiltInCollations(), matches); i >= 0 {
		return BuiltInCollations()[i]
	}
	return nil
}

// BuiltInCollation finds one by name, or returns nil. A name may end in .UTF-8 for .utf8, as on macOS.
func BuiltInCollation(name string) *Collation {
	name = strings.Replace(name, ".UTF-8", ".utf8", 1)
	return builtInCollation(func(c *Collation) bool { return c.Name == name })
}

// Collation finds any collation by OID, or returns nil.
func (c *Catalog) Collation(oid types.OID) *Collation {
	if oid >= firstUserOID {
		return Get[*Collation](c, oid)
	}
	return builtInCollation(func(c *Collation) bool { return c.OID == oid })
}

// LookupCollation finds a collation in the named schema or along the path, or returns nil.
func (r Resolver) LookupCollation(name QualifiedName) *Collation {
	for _, s := range r.schemasFor(name) {
		if c := Find[*Collation](r.Catalog, s.OID, name.Name); c != nil {
			return c
		} else if s.OID == SystemSchema && BuiltInCollation(name.Name) != nil {
			return BuiltInCollation(name.Name)
		}
	}
	return nil
}

// CollationName spells a collation's name, with its schema only if the path does not lead to it.
func (r Resolver) CollationName(c *Collation) string {
	if r.LookupCollation(QualifiedName{Name: c.Name}) == c {
		return quote.QuoteIdent(c.Name)
	}
	return r.SQLName(c)
}

// Locale returns the database's.
func (r Resolver) Locale() LocaleSpec {
	if d := Get[*Database](r.Catalog, r.Database); d != nil {
		return d.LocaleSpec
	}
	return LocaleSpec{}
}
