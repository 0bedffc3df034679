package catalog

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tributarydb/tributary/sql/types"
)

// Cluster is a database's set of shard servers. It comes with the first of them, and a lock on it keeps that set as it is.
type Cluster struct {
	Header
	// Prefix starts the name of every schema that it makes on a server. It is random, so that two clusters never share a table.
	Prefix string
	// LastShard is the highest ID that a shard has had.
	LastShard ShardID `json:",omitempty"`
	// Unsettled has the places that a move has worked on, and that are yet to be cleared of what it has left there.
	Unsettled []Placement `json:",omitempty"`
}

// Placement is a shard on a server.
type Placement struct {
	Shard  ShardID
	Server types.OID
}

// ClusterName is that of every Cluster. Its scope is a database.
const ClusterName = "cluster"

// Class implements Object.
func (*Cluster) Class() Class { return ClassCluster }

// ShardID numbers the shards of a cluster from 1.
type ShardID uint32

// ReferenceShard stands for the copies of reference tables, which every server has.
const ReferenceShard ShardID = 0

// Shard holds the rows whose key's hash has some remainder, for each table of a ShardGroup.
// If two have a key's remainder, as when a tenant has been isolated, it belongs to the one with the greater modulus.
type Shard struct {
	ID                 ShardID
	Modulus, Remainder int
	Server             types.OID
}

// ShardGroup is the shards of some co-located tables: rows with equal keys are on one server. Its scope is the Cluster.
type ShardGroup struct {
	Header
	// KeyType stands for the types of key that hash alike, such as all the integers.
	KeyType types.OID
	// Private keeps tables from joining it unless they name one of its own.
	Private bool `json:",omitempty"`
	// Home marks the group of the tables that are on the home. It has one shard, which stays there.
	Home   bool `json:",omitempty"`
	Shards []Shard
}

// KeyType stands for the types whose equal values have equal hashes.
func KeyType(t types.Type) types.OID {
	switch t = t.Base(); {
	case t.Is(types.Int2) || t.Is(types.Int4):
		return types.Int8.OID
	case t.Is(types.Varchar):
		return types.Text.OID
	}
	return t.OID
}

// Class implements Object.
func (*ShardGroup) Class() Class { return ClassShardGroup }

// References implements Object.
func (g *ShardGroup) References() (servers []types.OID) {
	for _, shard := range g.Shards {
		if !slices.Contains(servers, shard.Server) {
			servers = append(servers, shard.Server)
		}
	}
	return servers
}

// Distribution says how the rows of a table are spread over a cluster. All tables of a partition tree have one, or none has.
//
// A distributed table keeps its rows in shards, and in its own storage only their global keys: see Index.Global.
// A reference table keeps its rows in its own storage, and each server has a copy of them.
type Distribution struct {
	Cluster types.OID
	// Group and Column are 0 for a reference table.
	Group  types.OID `json:",omitempty"`
	Column ColumnID  `json:",omitempty"`
	// NullKeys lets Column be NULL, for a table that its user has not asked to distribute.
	NullKeys bool `json:",omitempty"`
	// Home is set if Group is that of the home. Column is then any, and may be of a type that cannot be hashed.
	Home bool `json:",omitempty"`
	// Retired marks the old definition of a table that is being rewritten. Its shards have been renamed to make way.
	Retired bool `json:"-"`
}

// IsDistributed reports whether its rows, or those of its partitions, are in shards.
func (t *Table) IsDistributed() bool { return t.Distribution != nil && t.Distribution.Group != 0 }

// IsReference reports whether every shard server has a copy of its rows, or of those of its partitions.
func (t *Table) IsReference() bool { return t.Distribution != nil && t.Distribution.Group == 0 }

// IsOnHome reports whether it is an ordinary table, whose rows the cluster's home has.
func (t *Table) IsOnHome() bool { return t.Distribution != nil && t.Distribution.Home }

// IsOnlyHere reports whether it has rows that are meant to last, and that nothing but local pages could give back.
func (t *Table) IsOnlyHere() bool {
	return t.Kind == Heap && t.Distribution == nil && t.View == nil && !t.Temporary && !t.Unlogged
}

// IsRemote reports whether its rows are only on other servers.
func (t *Table) IsRemote() bool { return t.Kind == Foreign || t.IsDistributed() }

// ClusterOf returns that of a database, or nil.
func (c *Catalog) ClusterOf(database types.OID) *Cluster {
	return Find[*Cluster](c, database, ClusterName)
}

// ShardServers lists those of a cluster, oldest first.
func (c *Catalog) ShardServers(cluster types.OID) []*Server { return Referrers[*Server](c, cluster) }

// ShardsOf lists where a table has rows on other servers: its shards, or its copies.
func (c *Catalog) ShardsOf(t *Table) (shards []Shard) {
	switch {
	case t.Distribution == nil || t.Kind == Partitioned:
	case t.IsDistributed():
		return Get[*ShardGroup](c, t.Distribution.Group).Shards
	default:
		for _, server := range c.ShardServers(t.Distribution.Cluster) {
			shards = append(shards, Shard{ID: ReferenceShard, Modulus: 1, Server: server.OID})
		}
	}
	return shards
}

// SchemaFor names the schema that holds one shard of a local schema's tables. So tables and indexes keep
// their names on a server, its errors read as ours do, and renaming a schema changes nothing there.
func (k *Cluster) SchemaFor(shard ShardID, schema types.OID) string {
	return fmt.Sprintf("%s_%d_%d", k.Prefix, shard, schema)
}

// LocalSchema is the inverse of SchemaFor. It returns 0 for any other name.
func (k *Cluster) LocalSchema(remote string) types.OID {
	if !strings.HasPrefix(remote, k.Prefix+"_") {
		return 0
	}
	oid, _ := strconv.ParseUint(remote[strings.LastIndexByte(remote, '_')+1:], 10, 32) // 0 if it is no number
	return types.OID(oid)
}

// TypeFor spells the name that an enum or a composite type has on the servers.
func (k *Cluster) TypeFor(oid types.OID) string { return fmt.Sprintf("%s.t%d", k.Prefix, oid) }

// RemoteName is what a table is called within the schemas of its shards.
func (t *Table) RemoteName() string {
	if t.Distribution.Retired {
		return fmt.Sprint("tributary_retired_", t.Storage)
	}
	return t.Name
}

// CopyIDColumn is the extra column of a reference table's copies. It has the ID of the local row.
const CopyIDColumn = "tributary_row"
