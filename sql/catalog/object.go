package catalog

import (
	"encoding/json"
	"fmt"

	"github.com/tributarydb/tributary/sql/types"
)

// Object is anything in the catalog.
type Object interface {
	Head() *Header
	// Class may be called on a nil pointer.
	Class() Class
	// References lists the objects that it needs, other than its scope. Zeros are ignored.
	References() []types.OID
}

// Stored is an object with data. When its storage id changes or it is dropped, that data is deleted.
type Stored interface {
	Object
	// StorageID is 0 if it has none after all, as for a partitioned table.
	StorageID() uint64
}

// Header is what every object has.
type Header struct {
	OID types.OID
	// Scope holds the object: the database of a schema, the schema of a table, and so on. 0 for a database.
	Scope types.OID
	Name  string
	// Temporary objects are never stored, and end with their connection.
	Temporary bool `json:",omitempty"`
	// OnShards marks an enum, or the row type of a table, that every shard server has a copy of, and a check that its table's shards have.
	OnShards bool `json:",omitempty"`
	// Owner is read through OwnerOf, and ACL, which is nil until a GRANT or a REVOKE, through ACLOf.
	Owner      types.OID        `json:",omitempty"`
	ACL        ACL              `json:",omitzero"`
	ColumnACLs map[ColumnID]ACL `json:",omitempty"`
	// Comments has what COMMENT ON said of the object under 0, of a column under its ID, and of a domain's check under its OID.
	Comments map[types.OID]string `json:",omitempty"`
}

// Head implements Object.
func (h *Header) Head() *Header { return h }

// References implements Object for those that need nothing.
func (h *Header) References() []types.OID { return nil }

// Class is the kind of an object. The letters are stored.
type Class byte

// The classes.
const (
	ClassRole        Class = 'R'
	ClassDatabase    Class = 'd'
	ClassSchema      Class = 'n'
	ClassTable       Class = 't'
	ClassIndex       Class = 'i'
	ClassSequence    Class = 'S'
	ClassConstraint  Class = 'c'
	ClassExtension   Class = 'e'
	ClassCollation   Class = 'K'
	ClassServer      Class = 's'
	ClassUserMapping Class = 'u'
	ClassType        Class = 'y'
	ClassRoutine     Class = 'f'
	ClassTrigger     Class = 'g'
	ClassPolicy      Class = 'P'
	ClassStatistics  Class = 'x'
	ClassOperator    Class = 'o'
	ClassCast        Class = 'C'
	ClassCluster     Class = 'U'
	ClassShardGroup  Class = 'G'
	ClassLargeObject Class = 'L'

	ClassOperatorClass Class = 'O'
	ClassEventTrigger  Class = 'E'
	ClassPublication   Class = 'B'
	ClassPublished     Class = 'b'
	ClassSubscription  Class = 'W'
	ClassOrigin        Class = 'w'
	ClassPendingDrop   Class = 'p'

	ClassSearchConfiguration Class = 'F'
	ClassSearchDictionary    Class = 'D'
)

// Namespace is a set of classes whose names must differ within a scope.
type Namespace byte

// Relations is the namespace of tables, indexes and sequences.
const Relations = Namespace(ClassTable)

// Namespace returns the namespace of the class.
func (c Class) Namespace() Namespace {
	if c == ClassIndex || c == ClassSequence {
		return Relations
	}
	return Namespace(c)
}

var constructors = map[Class]func() Object{
	ClassRole:        func() Object { return &Role{} },
	ClassDatabase:    func() Object { return &Database{} },
	ClassSchema:      func() Object { return &Schema{} },
	ClassTable:       func() Object { return &Table{} },
	ClassType:        func() Object { return &Type{} },
	ClassRoutine:     func() Object { return &Routine{} },
	ClassTrigger:     func() Object { return &Trigger{} },
	ClassPolicy:      func() Object { return &Policy{} },
	ClassStatistics:  func() Object { return &Statistics{} },
	ClassOperator:    func() Object { return &Operator{} },
	ClassCast:        func() Object { return &Cast{} },
	ClassIndex:       func() Object { return &Index{} },
	ClassSequence:    func() Object { return &Sequence{} },
	ClassConstraint:  func() Object { return &Constraint{} },
	ClassExtension:   func() Object { return &Extension{} },
	ClassCollation:   func() Object { return &Collation{} },
	ClassServer:      func() Object { return &Server{} },
	ClassCluster:     func() Object { return &Cluster{} },
	ClassShardGroup:  func() Object { return &ShardGroup{} },
	ClassUserMapping: func() Object { return &UserMapping{} },

	ClassEventTrigger:        func() Object { return &EventTrigger{} },
	ClassPublication:         func() Object { return &Publication{} },
	ClassPublished:           func() Object { return &Published{} },
	ClassSubscription:        func() Object { return &Subscription{} },
	ClassOrigin:              func() Object { return &Origin{} },
	ClassPendingDrop:         func() Object { return &PendingDrop{} },
	ClassOperatorClass:       func() Object { return &OperatorClass{} },
	ClassSearchConfiguration: func() Object { return &SearchConfiguration{} },
	ClassSearchDictionary:    func() Object { return &SearchDictionary{} },
}

// Encode returns an object's stored form: its class, then JSON.
func Encode(o Object) []byte {
	data, err := json.Marshal(o)
	if err != nil {
		panic(err) // objects hold nothing that JSON cannot
	}
	return append([]byte{byte(o.Class())}, data...)
}

// Decode reads what Encode wrote.
func Decode(data []byte) (Object, error) {
	if len(data) == 0 || constructors[Class(data[0])] == nil {
		return nil, fmt.Errorf("catalog record %q is of no known class", data)
	}
	o := constructors[Class(data[0])]()
	return o, json.Unmarshal(data[1:], o)
}

// Database is a database.
type Database struct {
	Header
	LocaleSpec
	Settings []Setting `json:",omitempty"`
}

// Class implements Object.
func (*Database) Class() Class { return ClassDatabase }

// Schema is a schema.
type Schema struct{ Header }

// Class implements Object.
func (*Schema) Class() Class { return ClassSchema }

// The OIDs of pg_catalog and information_schema, which all databases share and which are not stored.
const (
	SystemSchema      types.OID = 11
	InformationSchema types.OID = 13000
)

// BuiltIn reports whether an object is one of those that every server has.
func (h *Header) BuiltIn() bool { return h.OID < firstUserOID }

const firstUserOID = 16384
