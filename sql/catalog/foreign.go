package catalog

import (
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Option is one entry of an OPTIONS list.
type Option struct{ Name, Value string }

// Options is an OPTIONS list, in the order given.
type Options []Option

// Get finds an option.
func (options Options) Get(name string) (string, bool) {
	for _, o := range options {
		if o.Name == name {
			return o.Value, true
		}
	}
	return "", false
}

// Enabled reports whether an option is there, and true.
func (options Options) Enabled(name string) bool {
	text, _ := options.Get(name)
	on, _ := types.ParseBool(text)
	return on
}

// Server is a foreign server. Its scope is a database.
type Server struct {
	Header
	Wrapper       string
	Extension     types.OID
	Type, Version string  `json:",omitempty"`
	Options       Options `json:",omitempty"`

	// Cluster is set for a shard server, which has no Extension. Unicode says that it has the collation "C.utf8".
	Cluster types.OID `json:",omitempty"`
	Unicode bool      `json:",omitempty"`
	// Drained marks a shard server that is given no shards unless it is named.
	Drained bool `json:",omitempty"`
	// Home marks the one that is the cluster's home.
	Home bool `json:",omitempty"`
}

// Class implements Object.
func (*Server) Class() Class { return ClassServer }

// References implements Object.
func (s *Server) References() []types.OID { return []types.OID{s.Extension, s.Cluster} }

// UserMapping says how a user logs in to the server that is its scope. Its name is the user's, or PublicUser.
type UserMapping struct {
	Header
	Options Options `json:",omitempty"`
}

// PublicUser names the mapping for users that have none of their own.
const PublicUser = "public"

// Class implements Object.
func (*UserMapping) Class() Class { return ClassUserMapping }

// PendingDrop is a table on a server that does not have a partition's rows, or no longer does. Its scope is a database.
type PendingDrop struct {
	Header
	// Server is no dependency. User names whose mapping reaches it.
	Server types.OID
	User   string
	// Table is the quoted and qualified name there, and RemoteOID tells it from a later table of that name.
	Table     string
	RemoteOID uint32
	// Unfinished is set if a move has made it, and unset if one has left it.
	Unfinished bool `json:",omitempty"`
}

// Class implements Object.
func (*PendingDrop) Class() Class { return ClassPendingDrop }

// RemoteStatistics describes the rows of a foreign table. Unlike a local table's, they cannot be sampled whenever a plan needs them.
type RemoteStatistics struct {
	Rows    float64
	Columns map[ColumnID]RemoteColumnStatistics `json:",omitempty"`
}

// RemoteColumnStatistics describes a column. It is void once the column has another type than Type.
type RemoteColumnStatistics struct {
	Type                   types.OID
	Distinct, NullFraction float64
	// Quantiles are in order, and may be absent.
	Quantiles []vector.Value `json:",omitempty"`
}
