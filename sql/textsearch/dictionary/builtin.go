package dictionary

import (
	"slices"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/textsearch/token"
	"github.com/tributarydb/tributary/sql/types"
)

// languages has those of PostgreSQL's configurations. Their places give their OIDs, which are stored, so a new one goes last.
// Those that have no stemmer here can be named, as by a dump, but not used.
var languages = []string{
	"arabic", "armenian", "basque", "catalan", "danish", "dutch", "english", "finnish", "french", "german", "greek", "hindi", "hungarian", "indonesian",
	"irish", "italian", "lithuanian", "nepali", "norwegian", "portuguese", "romanian", "russian", "serbian", "spanish", "swedish", "tamil", "turkish", "yiddish",
}

const (
	simpleConfiguration types.OID = 3748
	simpleDictionary    types.OID = 3765
	firstLanguage       types.OID = 15100
)

// stemmerOf returns the OID of a language's dictionary. That of its configuration is the next.
func stemmerOf(language string) types.OID {
	return firstLanguage + 2*types.OID(slices.Index(languages, language))
}

// BuiltIn returns the dictionaries and configurations of pg_catalog.
func BuiltIn() []catalog.Object {
	header := func(oid types.OID, name string) catalog.Header {
		return catalog.Header{OID: oid, Scope: catalog.SystemSchema, Name: name}
	}
	objects := []catalog.Object{
		&catalog.SearchDictionary{Header: header(simpleDictionary, "simple"), Template: "simple"},
		&catalog.SearchConfiguration{Header: header(simpleConfiguration, "simple"), Mappings: mappings(simpleDictionary, simpleDictionary)},
	}
	for _, language := range languages {
		own := stemmerOf(language)
		options, forASCII := []catalog.SearchOption{{Name: "language", Value: language}}, own
		if HasStopWords(language) {
			options = append(options, catalog.SearchOption{Name: "stopwords", Value: language})
		}
		if language == "russian" || language == "hindi" {
			forASCII = stemmerOf("english")
		}
		objects = append(objects,
			&catalog.SearchDictionary{Header: header(own, language+"_stem"), Template: "snowball", Options: options},
			&catalog.SearchConfiguration{Header: header(own+1, language), Mappings: mappings(forASCII, own)})
	}
	return objects
}

func mappings(forASCII, forOtherWords types.OID) map[uint8][]types.OID {
	all := map[uint8][]types.OID{}
	for t := token.ASCIIWord; t <= token.Last; t++ {
		switch {
		case t == token.ASCIIWord || t == token.ASCIICompound || t == token.ASCIIPart:
			all[uint8(t)] = []types.OID{forASCII}
		case t == token.Word || t == token.Compound || t == token.Part:
			all[uint8(t)] = []types.OID{forOtherWords}
		case !t.IsFiller():
			all[uint8(t)] = []types.OID{simpleDictionary}
		}
	}
	return all
}
