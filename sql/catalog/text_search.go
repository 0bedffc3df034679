package catalog

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
)

// SearchConfiguration is a text search configuration. All use the default parser.
type SearchConfiguration struct {
	Header
	// Mappings has, by the number of a type of token, the dictionaries to ask in turn.
	Mappings map[uint8][]types.OID `json:",omitempty"`
}

// Class implements Object.
func (*SearchConfiguration) Class() Class { return ClassSearchConfiguration }

// References implements Object.
func (c *SearchConfiguration) References() []types.OID {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(c.Mappings))...))))
}

// SearchDictionary is a text search dictionary.
type SearchDictionary struct {
	Header
	Template string
	Options  []SearchOption `json:",omitempty"`
	// Extension is the one that it is a member of, if any. So is its template then.
	Extension types.OID `json:",omitempty"`
}

// References implements Object.
func (d *SearchDictionary) References() []types.OID { return []types.OID{d.Extension} }

// SearchOption is one option of a dictionary.
type SearchOption struct{ Name, Value string }

// Class implements Object.
func (*SearchDictionary) Class() Class { return ClassSearchDictionary }

// SearchWords has what messages call the classes of text search.
var SearchWords = map[Class]string{ClassSearchConfiguration: "text search configuration", ClassSearchDictionary: "text search dictionary"}

// SearchObject finds a configuration or a dictionary.
func (r Resolver) SearchObject(class Class, name QualifiedName) (Object, error) {
	if err := cmp.Or(r.CheckDatabase(name), r.CheckSchemaOf(name)); err != nil {
		return nil, err
	} else if o := r.Lookup(class.Namespace(), name); o != nil {
		return o, nil
	} else if name.Schema != "" && r.Schema(name.Schema) == nil {
		return nil, pgerr.New(pgerr.InvalidSchemaName, `schema "%s" does not exist`, name.Schema)
	}
	return nil, pgerr.New(pgerr.UndefinedObject, `%s "%s" does not exist`, SearchWords[class], name)
}

// SearchObjectNamed is SearchObject for a name that may be quoted and qualified.
func (r Resolver) SearchObjectNamed(class Class, text string) (Object, error) {
	parts, ok := quote.SplitName(text)
	if !ok || len(parts) == 0 || len(parts) > 3 {
		return nil, pgerr.New(pgerr.InvalidName, "invalid name syntax")
	}
	parts = append(make([]string, 3-len(parts)), parts...)
	return r.SearchObject(class, QualifiedName{parts[0], parts[1], parts[2]})
}

// NamesObject reports whether a constant of a type makes what has it depend on the object that it names.
func NamesObject(t types.Type) bool {
	return t.Is(types.Regclass) || t.Is(types.Regconfig) || t.Is(types.Regdictionary)
}
