package server_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/tributarydb/tributary/fdw/pgtest"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/quote"
)

// unlikeShards starts the oldest and the newest PostgreSQL, with settings that differ from ours and from each other's.
func unlikeShards(t *testing.T) []*pgtest.Server {
	return []*pgtest.Server{
		pgtest.New(t, pgtest.Config{Major: pgtest.Oldest(), Settings: unlikeUs}),
		pgtest.New(t, pgtest.Config{Major: pgtest.Newest(), Settings: map[string]string{
			"timezone": "America/St_Johns", "datestyle": "SQL, DMY", "extra_float_digits": "-15", "search_path": "nowhere", "jit": "off",
		}}),
	}
}

// shardedLayout is a golden.Layout. It spreads each new table by hash over two shards and a local partition, and moves
// two in three new partitions to a shard. There the columns are reversed, follow a dropped one and have another
// collation, and on the second shard the table is itself partitioned.
type shardedLayout struct {
	shards  []sqlClient
	ports   []int
	collate []*pg.CollateClause
	// created has the statement that gave each table its columns and keys.
	created map[string]*pg.CreateStmt
	// parts has the remote tables that hold each table's rows.
	parts   map[string][]remotePart
	parents map[string]string
	count   int
}

type remotePart struct {
	shard int
	name  string
}

const farSchema = `far "away"`

func newShardedLayout(t *testing.T, shards []*pgtest.Server) *shardedLayout {
	l := &shardedLayout{created: map[string]*pg.CreateStmt{}, parts: map[string][]remotePart{}, parents: map[string]string{}}
	for _, server := range shards {
		shard := newSQLClient(t, server.URL("postgres"))
		shard.run(fmt.Sprintf("DROP SCHEMA IF EXISTS %s CASCADE; CREATE SCHEMA %[1]s; SET search_path = %[1]s", quote.QuoteIdent(farSchema)))
		name := shard.run("SELECT collname FROM pg_collation WHERE collname IN ('en-x-icu', 'en_US.utf8', 'C.utf8', 'POSIX') ORDER BY 1 DESC LIMIT 1")
		l.shards = append(l.shards, shard)
		l.ports = append(l.ports, server.Port)
		l.collate = append(l.collate, &pg.CollateClause{Collname: []*pg.Node{pg.MakeStrNode(name)}})
	}
	return l
}

func deparse(node *pg.Node) string {
	text, err := pg.Deparse(&pg.ParseResult{Stmts: []*pg.RawStmt{{Stmt: node}}})
	if err != nil {
		return err.Error() // which no server will run
	}
	return text
}

// Before gives the shards the types and unique indexes that the coordinator is about to get. If it refuses one, so may they.
func (l *shardedLayout) Before(_ context.Context, statement parser.Statement) {
	switch n := statement.Node.GetNode().(type) {
	case *pg.Node_CreateEnumStmt, *pg.Node_AlterEnumStmt, *pg.Node_CreateDomainStmt, *pg.Node_CompositeTypeStmt:
		for _, shard := range l.shards {
			_, _ = shard.try(deparse(statement.Node))
		}
	case *pg.Node_IndexStmt:
		for _, part := range l.parts[n.IndexStmt.Relation.Relname] {
			index := proto.Clone(statement.Node).(*pg.Node)
			index.GetIndexStmt().Idxname, index.GetIndexStmt().Relation.Relname = "", part.name
			_, _ = l.shards[part.shard].try(deparse(index))
		}
	}
}

func (*shardedLayout) Adds(notice string) bool {
	return strings.Contains(notice, "is not built for foreign table")
}

// After replaces a table that has just been created.
func (l *shardedLayout) After(ctx context.Context, conn *pgconn.PgConn, statement parser.Statement) error {
	create := statement.Node.GetCreateStmt()
	if create == nil || conn.TxStatus() != 'I' || create.Relation.Relpersistence != "p" ||
		create.Relation.Schemaname != "" || create.IfNotExists {
		return nil
	}
	run := func(format string, args ...any) error { return conn.Exec(ctx, fmt.Sprintf(format, args...)).Close() }
	if len(l.created) == 0 {
		for i, port := range l.ports {
			if err := run(`CREATE EXTENSION IF NOT EXISTS postgres_fdw;
				CREATE SERVER IF NOT EXISTS s%d FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '127.0.0.1', port '%d', dbname 'postgres');
				CREATE USER MAPPING IF NOT EXISTS FOR PUBLIC SERVER s%[1]d`, i, port); err != nil {
				return err
			}
		}
	}
	name, text := create.Relation.Relname, deparse(statement.Node)
	table := quote.QuoteIdent(name)
	l.created[name], l.parts[name], l.parents[name] = create, nil, ""
	if create.Partbound != nil {
		l.parents[name] = create.InhRelations[0].GetRangeVar().Relname
		if l.created[name] = l.created[l.parents[name]]; create.Partspec != nil || l.created[name] == nil {
			return nil
		} else if l.count++; l.count%3 == 0 {
			return nil
		}
		return run("DROP TABLE %s; CREATE FOREIGN%s %s", table, strings.TrimPrefix(text, "CREATE"), l.addPart(name, l.count%3-1, ""))
	}
	// The key is the first column that can be one. Each try is a transaction, so a table that has none stays as it is.
	for _, element := range create.TableElts {
		key := quote.QuoteIdent(element.GetColumnDef().GetColname())
		const partition = "CREATE %s TABLE %s PARTITION OF %s FOR VALUES WITH (MODULUS 3, REMAINDER %d) %s"
		if run("DROP TABLE %s; %s PARTITION BY HASH (%s)", table, text, key) != nil {
			continue
		}
		return errors.Join(
			run(partition, "FOREIGN", quote.QuoteIdent(name+" 0"), table, 0, l.addPart(name, 0, "")),
			run(partition, "", quote.QuoteIdent(name+" 1"), table, 1, ""),
			run(partition, "FOREIGN", quote.QuoteIdent(name+" 2"), table, 2, l.addPart(name, 1, key)))
	}
	return nil
}

// addPart creates a remote table for a local one, and returns the clauses that name it. key may be empty.
func (l *shardedLayout) addPart(table string, shard int, key string) string {
	part := remotePart{shard, fmt.Sprintf("It's %d of %.30s", len(l.parts[table])+l.count, table)}
	create := proto.Clone(l.created[table]).(*pg.CreateStmt)
	create.Relation.Relname, create.Partspec = part.name, nil
	// Only keys and generated columns are the shard's business.
	local := func(node *pg.Node) bool {
		constraint := node.GetConstraint()
		if constraint == nil {
			return false
		}
		constraint.Conname = ""
		return !slices.Contains([]pg.ConstrType{pg.ConstrType_CONSTR_PRIMARY, pg.ConstrType_CONSTR_UNIQUE, pg.ConstrType_CONSTR_GENERATED}, constraint.Contype)
	}
	for _, element := range create.TableElts {
		if column := element.GetColumnDef(); column != nil {
			column.Constraints = slices.DeleteFunc(column.Constraints, local)
			names := column.TypeName.Names
			if slices.Contains([]string{"text", "varchar", "bpchar"}, names[len(names)-1].GetString_().Sval) {
				column.CollClause = l.collate[shard]
			}
		}
	}
	create.TableElts = append(slices.DeleteFunc(create.TableElts, local),
		pg.MakeSimpleColumnDefNode("dropped", &pg.TypeName{Names: []*pg.Node{pg.MakeStrNode("int4")}}, nil, 0))
	slices.Reverse(create.TableElts)
	name := quote.QuoteIdent(part.name)
	text := deparse(&pg.Node{Node: &pg.Node_CreateStmt{CreateStmt: create}})
	if key != "" {
		text += fmt.Sprintf(" PARTITION BY HASH (%s)", key)
		for i := range 2 {
			text += fmt.Sprintf("; CREATE TABLE %s PARTITION OF %s FOR VALUES WITH (MODULUS 2, REMAINDER %d)",
				quote.QuoteIdent(fmt.Sprint(part.name, i)), name, i)
		}
	}
	l.shards[shard].run(fmt.Sprintf("DROP TABLE IF EXISTS %s; %s; ALTER TABLE %[1]s DROP dropped", name, text))
	for ; table != ""; table = l.parents[table] {
		l.parts[table] = append(l.parts[table], part)
	}
	return fmt.Sprintf("SERVER s%d OPTIONS (schema_name %s, table_name %s)",
		shard, quote.QuoteLiteral(farSchema), quote.QuoteLiteral(part.name))
}
