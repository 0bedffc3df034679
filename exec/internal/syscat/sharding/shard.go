package sharding

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/internal/syscat/column"
	"github.com/tributarydb/tributary/fdw"
	shardlayout "github.com/tributarydb/tributary/fdw/postgres/layout"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	syscat.DefineLive(12420, "pg_shard_servers", shardServerRows)
	syscat.DefineLive(12421, "pg_distributed_tables", distributedTableRows)
	syscat.DefineLive(12422, "pg_shards", shardRows)
	syscat.DefineFunction("get_shard_id_for_distribution_column(regclass, any) int8 volatile", func(c syscat.Call) (vector.Value, error) {
		shard, err := shardOfKey(c)
		if err != nil {
			return vector.Null, err
		}
		return vector.IntValue(int64(shard.Shard)), nil
	})
	syscat.DefineTextFunction("shard_server_of(regclass, any) text volatile", func(c syscat.Call) (string, error) {
		shard, err := shardOfKey(c)
		if err != nil {
			return "", err
		}
		return c.Names().Object(shard.Server).Head().Name, nil
	})
}

// shardOfKey takes a table, and a value that is read as its distribution column's type would read its text.
func shardOfKey(c syscat.Call) (*plan.Relation, error) {
	shard, _, err := shardAndKey(c)
	return shard, err
}

func shardAndKey(c syscat.Call) (*plan.Relation, vector.Value, error) {
	table := syscat.Object[*catalog.Table](c)
	if table == nil || !table.IsDistributed() {
		name, _ := c.RelationName(c.OID(0))
		return nil, vector.Null, pgerr.New(pgerr.WrongObjectType, `"%s" is not a distributed table`, name)
	}
	heap := table.Clone() // a partitioned table's partitions all agree
	heap.Kind = catalog.Heap
	bound := c.Binder().Relations.Detached(heap)
	t := bound.Columns[bound.KeyPosition()].Type
	value, err := t.ParseText(c.Site.Args[1].AppendText(nil, c.Args[1], c.Format()), c.Format())
	if err != nil {
		return nil, vector.Null, err
	}
	key, place := vector.New(t.Kind), []int32{0}
	key.Fill(value, 1)
	bound.Scheme.Route([]*vector.Vector{key}, vector.All(1), place)
	return bound.Shards[place[0]], value, nil
}

// ErrUnreachable says that a size is not known.
var ErrUnreachable = errors.New("a server cannot be reached")

// noteUnreachable warns of a server that is down, which the statement then asks no more. It returns any other error as it is.
func noteUnreachable(s syscat.Session, server types.OID, err error) error {
	failure, r := pgerr.From(err), s.Readings()
	if !strings.HasPrefix(string(failure.Code), "08") && !strings.HasPrefix(string(failure.Code), "57P") || s.Context().Err() != nil {
		return err
	} else if r.Unreachable == nil {
		r.Unreachable = map[types.OID]bool{}
	}
	r.Unreachable[server] = true
	s.Notice(pgerr.New(pgerr.Warning, `the sizes of the tables on server "%s" are not known`, s.Names().Object(server).Head().Name).
		WithDetail("%s", failure.Message).WithSeverity(pgerr.SeverityWarning))
	return ErrUnreachable
}

// askWhileUp runs a query that may wait for a lock or count many rows. If that is slow, it gives up unless the server answers a probe.
func askWhileUp(s syscat.Session, server types.OID, sql string) ([][]string, error) {
	host, statement := ShardHost(s), s.Remote()
	ctx, cancel := context.WithCancelCause(s.Context())
	defer cancel(nil)
	defer time.AfterFunc(time.Second, func() {
		if err := host.Probe(ctx, statement, map[types.OID]string{server: "SELECT ''"})[server].Err; err != nil {
			cancel(err)
		}
	}).Stop()
	return host.Ask(ctx, statement, server, sql, 1)
}

// measure adds up a number over some shards, with one query for each server. term spells it for one.
func measure(s syscat.Session, shards []*plan.Relation, term func(shard *plan.Relation) string) (total int64, _ error) {
	terms := fdw.Commands{}
	for _, shard := range shards {
		terms.Add(shard.Server, "("+term(shard)+")")
	}
	for server, list := range terms {
		if s.Readings().Unreachable[server] {
			return 0, ErrUnreachable
		}
		sql := "SELECT sum(n)::text FROM (VALUES " + strings.Join(list, ", ") + ") v (n)"
		rows, err := askWhileUp(s, server, sql)
		if err != nil {
			return 0, noteUnreachable(s, server, err)
		}
		n, _ := strconv.ParseInt(rows[0][0], 10, 64) // 0 for NULL
		total += n
	}
	return total, nil
}

func sizeBy(function, relation string) string {
	return fmt.Sprintf("%s(to_regclass(%s))", function, quote.QuoteLiteral(relation))
}

// ShardBytes is the disk that a distributed table, or one of its indexes, takes on the servers.
func ShardBytes(s syscat.Session, o catalog.Object) (int64, error) {
	term := func(shard *plan.Relation) string { return sizeBy("pg_table_size", shardlayout.Name(shard)) }
	if index, ok := o.(*catalog.Index); ok {
		term = func(shard *plan.Relation) string {
			return sizeBy("pg_relation_size", shardlayout.IndexName(shard, index.Name))
		}
		o = s.Names().Object(index.Table)
	}
	if table, ok := o.(*catalog.Table); ok && table.IsDistributed() {
		return measure(s, s.Binder().Relations.Detached(table).Shards, term)
	}
	return 0, nil
}

// usage is what some shards hold. The servers are asked only if a column is read. It is NULL if one is down,
// and so are the rows of a table that the user may not read in full.
type usage struct {
	rows, bytes func(syscat.Session) *int64
}

func usageOf(shards []*plan.Relation) usage {
	ask := func(term func(*plan.Relation) string) func(syscat.Session) *int64 {
		return func(s syscat.Session) *int64 {
			if n, err := measure(s, shards, term); err == nil {
				return &n
			}
			return nil
		}
	}
	count := ask(func(shard *plan.Relation) string { return "(SELECT count(*) FROM " + shardlayout.Name(shard) + ")" })
	return usage{
		rows: func(s syscat.Session) *int64 {
			for _, shard := range shards {
				if table := s.Names().Object(shard.OID).(*catalog.Table); s.Names().Check(table, catalog.Select) != nil || s.Names().SubjectToPolicies(table) {
					return nil
				}
			}
			return count(s)
		},
		bytes: ask(func(shard *plan.Relation) string { return sizeBy("pg_total_relation_size", shardlayout.Name(shard)) }),
	}
}

// ShardsOf lists the shards or the copies of some tables.
func ShardsOf(s syscat.Session, tables []*catalog.Table) (shards []*plan.Relation) {
	for _, table := range tables {
		shards = append(shards, s.Binder().Relations.Detached(table).Shards...)
	}
	return shards
}

// SpreadTables lists the distributed and reference tables.
func SpreadTables(s *syscat.Snapshot) []*catalog.Table {
	if cluster := s.ClusterOf(s.Database); cluster != nil {
		return catalog.Referrers[*catalog.Table](s.Catalog, cluster.OID)
	}
	return nil
}

type shardServerRow struct {
	ServerName         column.Name
	Host               string
	Port               int32
	Database, UserName column.Name
	Shards             int32
	Rows, Bytes        func(syscat.Session) *int64
}

// shardServerRows counts the shards of groups, each of which has a part of every table in the group.
func shardServerRows(s *syscat.Snapshot, session syscat.Session) (rows []shardServerRow) {
	cluster := s.ClusterOf(s.Database)
	if cluster == nil {
		return nil
	}
	all := ShardsOf(session, SpreadTables(s))
	for _, server := range s.ShardServers(cluster.OID) {
		option := func(options catalog.Options, name string) string { value, _ := options.Get(name); return value }
		first, _, _ := strings.Cut(option(server.Options, "port"), ",")
		port, _ := strconv.Atoi(first) // it has been checked
		login := catalog.Find[*catalog.UserMapping](s.Catalog, server.OID, catalog.PublicUser)
		row := shardServerRow{
			ServerName: column.Name(server.Name), Host: option(server.Options, "host"), Port: int32(port),
			Database: column.Name(option(server.Options, "dbname")), UserName: column.Name(option(login.Options, "user")),
		}
		var held, sharded []*plan.Relation
		ids := map[catalog.ShardID]bool{}
		for _, shard := range all {
			if shard.Server != server.OID {
				continue
			} else if held = append(held, shard); shard.IsDistributed() {
				sharded, ids[shard.Shard] = append(sharded, shard), true
			}
		}
		row.Shards, row.Rows, row.Bytes = int32(len(ids)), usageOf(sharded).rows, usageOf(held).bytes
		rows = append(rows, row)
	}
	return rows
}

type distributedTableRow struct {
	TableName          column.Regclass
	Kind               string
	DistributionColumn column.Optional
	ColocationID       *types.OID
	ShardCount         *int32
	Bytes              func(syscat.Session) *int64
}

func distributedTableRows(s *syscat.Snapshot, session syscat.Session) []distributedTableRow {
	return syscat.Convert(SpreadTables(s), func(t *catalog.Table) distributedTableRow {
		row := distributedTableRow{TableName: column.Regclass(t.OID), Kind: "reference", Bytes: usageOf(ShardsOf(session, s.Family(t))).bytes}
		if d := t.Distribution; t.IsOnHome() {
			row.Kind = "home"
		} else if t.IsDistributed() {
			row.Kind, row.DistributionColumn, row.ColocationID = "distributed", column.Optional(t.ColumnOf(d.Column).Name), &d.Group
			row.ShardCount = new(int32(len(catalog.Get[*catalog.ShardGroup](s.Catalog, d.Group).Shards)))
		}
		return row
	})
}

type shardRow struct {
	TableName          column.Regclass
	ShardID            *int64
	ServerName         column.Name
	Modulus, Remainder *int32
	RemoteTable        string
	Rows, Bytes        func(syscat.Session) *int64
}

func shardRows(s *syscat.Snapshot, session syscat.Session) (rows []shardRow) {
	for _, table := range SpreadTables(s) {
		places := s.ShardsOf(table)
		for i, shard := range session.Binder().Relations.Detached(table).Shards {
			use := usageOf([]*plan.Relation{shard})
			row := shardRow{
				TableName: column.Regclass(table.OID), ServerName: column.Name(s.Object(shard.Server).Head().Name), RemoteTable: shardlayout.Name(shard),
				Rows: use.rows, Bytes: use.bytes,
			}
			if table.IsDistributed() {
				row.ShardID, row.Modulus, row.Remainder = new(int64(shard.Shard)), new(int32(places[i].Modulus)), new(int32(places[i].Remainder))
			}
			rows = append(rows, row)
		}
	}
	return rows
}

// ShardHost is the wrapper that reaches shard servers.
func ShardHost(s syscat.Session) fdw.ShardHost { return s.Wrapper(fdw.ShardWrapper).(fdw.ShardHost) }
