// Package schemas defines schemas, and the databases that hold them.
package schemas

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/roles"
	"github.com/tributarydb/tributary/exec/internal/ddl/shards"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

func claimSchema(c *command.Command, name string, ifNotExists bool) (bool, error) {
	if err := c.Names().Check(c.Database(), catalog.Create); err != nil {
		return false, err
	}
	if strings.HasPrefix(name, "pg_") {
		return false, pgerr.New(pgerr.ReservedName, `unacceptable schema name "%s"`, name).
			WithDetail(`The prefix "pg_" is reserved for system schemas.`)
	}
	return c.ClaimOr(c.Names().Database, catalog.ClassSchema, name,
		ifNotExists, pgerr.New(pgerr.DuplicateSchema, `schema "%s" already exists`, name))
}

// Create runs CREATE SCHEMA. execute runs each statement within it.
func Create(c *command.Command, stmt *pg.CreateSchemaStmt, execute executor) error {
	name, owner := stmt.Schemaname, c.Names().Role
	if stmt.Authrole != nil {
		role, err := roles.NewOwner(c, stmt.Authrole)
		if err != nil {
			return err
		}
		name, owner = cmp.Or(name, role.Name), role.OID
	}
	if free, err := claimSchema(c, name, stmt.IfNotExists); !free {
		return err
	}
	schema := &catalog.Schema{Header: c.NewHeader(c.Database(), name)}
	schema.Owner = owner
	c.Put(schema)
	return createElements(c, name, owner, stmt.SchemaElts, execute)
}

// executor runs a statement, and returns its command tag.
type executor func(command.Session, parser.Statement) (string, error)

// inSchema is a session whose search path starts with a given schema, and that acts as its owner.
type inSchema struct {
	command.Session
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
func createElements(c *command.Command, schema string, owner types.OID, elements []*pg.Node, execute executor) error {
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
	return command.Each(slices.Concat(passes[:]...), func(element *pg.Node) error {
		_, err := execute(inSchema{c.Session, schema, owner}, parser.Statement{Node: element})
		return err
	})
}

// Rename runs ALTER SCHEMA RENAME.
func Rename(c *command.Command, from, to string) error {
	if strings.HasPrefix(from, "pg_") && c.Names().Schema(from) != nil {
		return pgerr.Unsupported("renaming a system schema")
	}
	schema, err := c.LockSchema(from, txn.AccessExclusive)
	if err != nil {
		return err
	}
	free, err := claimSchema(c, to, false)
	if !free {
		return err
	}
	return shards.KeepRemoteTables(c, catalog.Referrers[*catalog.Table](c.Catalog(), schema.OID), func() {
		command.Edit(c, schema, func(s *catalog.Schema) { s.Name = to })
	})
}
