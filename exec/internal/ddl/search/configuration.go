package search

import (
	"maps"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/textsearch/token"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

func createConfiguration(c *command.Command, header catalog.Header, options []*pg.Node) error {
	made, given := &catalog.SearchConfiguration{Header: header}, map[string]bool{}
	for _, node := range options {
		option := node.GetDefElem()
		value, err := valueOf(option)
		switch given[option.Defname] = true; {
		case err != nil:
		case option.Defname == "parser":
			err = token.CheckParser(syntax.Strings(value))
		case option.Defname == "copy":
			var original catalog.Object
			if original, err = Lock(c, configurationKind, value, txn.AccessShare); err == nil {
				made.Mappings = original.(*catalog.SearchConfiguration).Mappings
			}
		default:
			err = command.ErrSyntax(`text search configuration parameter "%s" not recognized`, option.Defname)
		}
		if err != nil {
			return err
		}
	}
	if len(given) > 1 {
		return command.ErrSyntax("cannot specify both PARSER and COPY options")
	} else if err := c.Pin(made.References()...); err != nil {
		return err
	}
	c.Put(made)
	return nil
}

// AlterConfiguration runs ALTER TEXT SEARCH CONFIGURATION ... MAPPING.
func AlterConfiguration(c *command.Command, stmt *pg.AlterTSConfigurationStmt) error {
	object, err := Lock(c, configurationKind, stmt.Cfgname, txn.AccessExclusive)
	if err != nil {
		return err
	}
	changed := *object.(*catalog.SearchConfiguration)
	changed.Mappings = maps.Collect(maps.All(changed.Mappings))
	var tokens []token.Type
	for _, alias := range syntax.Strings(stmt.Tokentype) {
		if t, found := token.Named(alias); !found {
			return command.ErrParameter(`token type "%s" does not exist`, alias)
		} else if !slices.Contains(tokens, t) {
			tokens = append(tokens, t)
		}
	}
	var chain []types.OID
	for _, name := range stmt.Dicts {
		d, err := Lock(c, dictionaryKind, name.GetList().Items, txn.AccessShare)
		if err != nil {
			return err
		}
		chain = append(chain, d.Head().OID)
	}
	if stmt.Replace {
		replace(changed.Mappings, tokens, chain[0], chain[1])
	} else if err := command.Each(tokens, func(t token.Type) error { return remap(c, changed.Mappings, stmt, t, chain) }); err != nil {
		return err
	}
	c.Put(&changed)
	return reindex(c, &changed)
}

// replace puts one dictionary in the place of another, for some types of token or else for all.
func replace(mappings map[uint8][]types.OID, tokens []token.Type, old, new types.OID) {
	for t, chain := range mappings {
		if tokens != nil && !slices.Contains(tokens, token.Type(t)) {
			continue
		}
		mappings[t] = slices.Clone(chain)
		for i := range chain {
			if chain[i] == old {
				mappings[t][i] = new
			}
		}
	}
}

// remap adds, alters or drops the mapping for one type of token.
func remap(c *command.Command, mappings map[uint8][]types.OID, stmt *pg.AlterTSConfigurationStmt, t token.Type, chain []types.OID) error {
	switch mapped := mappings[uint8(t)] != nil; {
	case chain == nil && !mapped:
		return c.SkipIf(stmt.MissingOk, pgerr.New(pgerr.UndefinedObject, `mapping for token type "%s" does not exist`, t.Alias()))
	case chain == nil:
		delete(mappings, uint8(t))
	case mapped && !stmt.Override:
		return pgerr.New(pgerr.UniqueViolation, `mapping for token type "%s" already exists`, t.Alias())
	default:
		mappings[uint8(t)] = chain
	}
	return nil
}
