package search

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/textsearch/dictionary"
	"github.com/tributarydb/tributary/txn"
)

func createDictionary(c *command.Command, header catalog.Header, options []*pg.Node) error {
	d := &catalog.SearchDictionary{Header: header}
	for _, node := range options {
		option, err := readOption(node.GetDefElem())
		if err != nil {
			return err
		} else if option.Name == "template" {
			d.Template = option.Value
		} else {
			d.Options = append(d.Options, option)
		}
	}
	switch template := strings.TrimPrefix(d.Template, "pg_catalog."); {
	case template == "":
		return pgerr.New(pgerr.InvalidObjectDefinition, "text search template is required")
	case slices.Contains([]string{"synonym", "ispell", "thesaurus", "unaccent"}, template[strings.LastIndex(template, ".")+1:]): // each reads files of the server's
		return pgerr.Unsupported("the text search template %s", template)
	case dictionary.Templates[template] == nil:
		return pgerr.New(pgerr.UndefinedObject, `text search template "%s" does not exist`, d.Template)
	default:
		d.Template = template
	}
	return putDictionary(c, d)
}

func readOption(option *pg.DefElem) (catalog.SearchOption, error) {
	value, err := valueOf(option)
	return catalog.SearchOption{Name: option.Defname, Value: strings.Join(syntax.Strings(value), ".")}, err
}

func putDictionary(c *command.Command, d *catalog.SearchDictionary) error {
	if _, err := dictionary.New(d); err != nil {
		return err
	}
	c.Put(d)
	return reindex(c, d)
}

// AlterDictionary runs ALTER TEXT SEARCH DICTIONARY, in which an option without a value is removed.
func AlterDictionary(c *command.Command, stmt *pg.AlterTSDictionaryStmt) error {
	object, err := Lock(c, dictionaryKind, stmt.Dictname, txn.AccessExclusive)
	if err != nil {
		return err
	}
	d := *object.(*catalog.SearchDictionary)
	for _, node := range stmt.Options {
		given := node.GetDefElem()
		d.Options = slices.DeleteFunc(slices.Clone(d.Options), func(option catalog.SearchOption) bool { return option.Name == given.Defname })
		if option, absent := readOption(given); absent == nil {
			d.Options = append(d.Options, option)
		}
	}
	return putDictionary(c, &d)
}
