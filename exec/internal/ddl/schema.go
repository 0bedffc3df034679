package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
)

func (c *command) claimSchema(name string, ifNotExists bool) (bool, error) {
	if err := c.Names().Check(c.database(), catalog.Create); err != nil {
		return false, err
	}
	if strings.HasPrefix(name, "pg_") {
		return false, pgerr.New(pgerr.ReservedName, `unacceptable schema name "%s"`, name).
			WithDetail(`The prefix "pg_" is reserved for system schemas.`)
	}
	return c.claimOr(c.Names().Database, catalog.ClassSchema, name,
		ifNotExists, pgerr.New(pgerr.DuplicateSchema, `schema "%s" already exists`, name))
}

func (c *command) database() catalog.Object { return c.catalog().Object(c.Names().Database) }

func (c *command) createSchema(stmt *pg.CreateSchemaStmt) error {
	name, owner := stmt.Schemaname, c.Names().Role
	if stmt.Authrole != nil {
		role, err := c.newOwner(stmt.Authrole)
		if err != nil {
			return err
		}
		name, owner = cmp.Or(name, role.Name), role.OID
	}
	if free, err := c.claimSchema(name, stmt.IfNotExists); !free {
		return err
	}
	schema := &catalog.Schema{Header: c.newHeader(c.database(), name)}
	schema.Owner = owner
	c.Put(schema)
	return c.createElements(name, owner, stmt.SchemaElts)
}

// inSchema is a session whose search path starts with a given schema, and that acts as its owner.
type inSchema struct {
	Session
	schema string
	owner  types.OID
}

func (s inSchema) Names() catalog.Resolver {
	names := s.Session.Names().As(s.owner)
	names.SearchPath = append([]string{s.schema}, names.SearchPath...)
	return names
}

func (s inSchema) Binder() *binder.Binder {
	b := s.Session.Binder()
	format := *b.Format
	format.Relations = namesInSchema{format.Relations, s.schema}
	b.Resolver, b.Format = s.Names(), &format
	return b
}

// namesInSchema does the same for regclass literals.
type namesInSchema struct {
	types.RelationNames
	schema string
}

func (n namesInSchema) RelationOID(name string) (types.OID, error) {
	if parts, _ := quote.SplitName(name); len(parts) == 1 {
		if oid, err := n.RelationNames.RelationOID(quote.QuoteIdent(n.schema) + "." + name); err == nil {
			return oid, nil
		}
	}
	return n.RelationNames.RelationOID(name)
}

// createElements runs the statements within a CREATE SCHEMA: first the sequences, then the tables, then the indexes.
func (c *command) createElements(schema string, owner types.OID, elements []*pg.Node) error {
	var passes [3][]*pg.Node
	for _, element := range elements {
		element = proto.Clone(element).(*pg.Node)
		names := []*pg.RangeVar{element.GetCreateSeqStmt().GetSequence(), element.GetCreateStmt().GetRelation(), element.GetIndexStmt().GetRelation()}
		i := slices.IndexFunc(names, func(name *pg.RangeVar) bool { return name != nil })
		if i < 0 {
			return pgerr.Unsupported("%s within CREATE SCHEMA", syntax.Describe(element))
		}
		if given := names[i].Schemaname; given != "" && given != schema {
			return pgerr.New(pgerr.InvalidSchemaDefinition,
				"CREATE specifies a schema (%s) different from the one being created (%s)", given, schema)
		}
		names[i].Schemaname = schema
		passes[i] = append(passes[i], element)
	}
	return each(slices.Concat(passes[:]...), func(element *pg.Node) error {
		_, err := Execute(inSchema{c.Session, schema, owner}, parser.Statement{Node: element})
		return err
	})
}
