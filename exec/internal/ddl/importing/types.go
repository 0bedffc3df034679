package importing

import (
	"strings"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
)

// provideType creates a column's type if need be, and reports whether it exists now.
func (im *importer) provideType(column fdw.ImportedColumn) (bool, error) {
	if t := column.Definition; t != nil && !im.hasType(column.Type) && !im.triedTypes[t] {
		im.triedTypes[t] = true
		if err := im.createType(t); err != nil {
			return false, err
		}
	}
	if t := column.Definition; t != nil && t.Fields != nil {
		local, err := command.New(im.Session).Binder().TypeSpelled(qualified(t.Schema, t.Name))
		return err == nil && len(local.Fields) == len(t.Fields), nil // a foreign table may have had to leave some out
	}
	return im.hasType(column.Type), nil
}

func (im *importer) hasType(spelled string) bool {
	_, err := command.New(im.Session).Binder().TypeSpelled(spelled)
	return err == nil
}

// createType does nothing if the type is made of one that is not available.
func (im *importer) createType(t *fdw.ImportedType) error {
	if _, waits := im.waiting[t.Name]; waits && t.Schema == im.stmt.RemoteSchema && t.Schema == im.stmt.LocalSchema {
		return im.createTable(t.Name) // it is that table's row type
	}
	parts, spelled := t.Fields, []string{}
	if t.Base != nil {
		parts = []fdw.ImportedColumn{*t.Base}
	}
	for _, part := range parts {
		if known, err := im.provideType(part); !known {
			return err
		}
		clauses, err := im.clauses(part)
		if err != nil {
			return err
		}
		if spelled = append(spelled, part.Type+clauses); t.Base == nil {
			spelled[len(spelled)-1] = quote.QuoteIdent(part.Name) + " " + part.Type + clauses
		}
	}
	for _, label := range t.Labels {
		spelled = append(spelled, quote.QuoteLiteral(label))
	}
	form := "CREATE TYPE %s AS (%s)"
	if t.Base != nil {
		form = "CREATE DOMAIN %s AS %s"
	} else if t.Labels != nil {
		form = "CREATE TYPE %s AS ENUM (%s)"
	}
	if t.Schema == "pg_catalog" || t.Schema == "information_schema" {
		return nil
	} else if err := im.provideSchema(t.Schema); err != nil {
		return err
	}
	name := qualified(t.Schema, t.Name)
	if err := im.run(form, name, strings.Join(spelled, ", ")); err != nil {
		return err
	}
	im.Notice(pgerr.Notice("created type %s", name))
	return command.Each(t.Checks, func(check catalog.Option) error {
		_, err := im.tolerate(im.run("ALTER DOMAIN %s ADD CONSTRAINT %s %s", name, quote.QuoteIdent(check.Name), check.Value),
			`constraint "`+check.Name+`" of domain `+name)
		return err
	})
}

func (im *importer) provideSchema(name string) error {
	if im.Names().Schema(name) != nil {
		return nil
	}
	return im.run("CREATE SCHEMA %s", quote.QuoteIdent(name))
}

// provideCollation creates one if need be, and returns its name. That is "" for nil, and for one that cannot be made.
func (im *importer) provideCollation(c *fdw.ImportedCollation) (string, error) {
	name, tried := im.collationNames[c]
	if c == nil || tried {
		return name, nil
	}
	schema := c.Schema
	if schema == "pg_catalog" && catalog.BuiltInCollation(c.Name) == nil {
		schema = im.stmt.LocalSchema
	}
	name = qualified(schema, c.Name)
	if err := im.provideSchema(schema); err != nil {
		return "", err
	}
	if schema != "pg_catalog" && catalog.Find[*catalog.Collation](im.Catalog(), im.Names().Schema(schema).OID, c.Name) == nil {
		made, err := im.tolerate(im.run("CREATE COLLATION %s (%s)", name, spellOptions(c.Options, " = ")), "collation "+name)
		if err != nil {
			return "", err
		} else if !made {
			name = ""
		}
	}
	im.collationNames[c] = name
	return name, nil
}

// tolerate makes a warning of an error which says that this server lacks something. Those come before a statement changes anything.
func (im *importer) tolerate(err error, what string) (succeeded bool, _ error) {
	if err == nil {
		return true, nil
	}
	switch cause := pgerr.From(err); cause.Code {
	case pgerr.FeatureNotSupported, pgerr.UndefinedFunction, pgerr.UndefinedObject, pgerr.InvalidSchemaName, pgerr.InvalidParameterValue:
		im.Warn(pgerr.Warning, "%s is left out: %s", what, cause.Message)
		return false, nil
	}
	return false, err
}
