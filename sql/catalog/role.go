package catalog

import (
	"fmt"
	"slices"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

// The OIDs of the built-in roles.
const (
	// Public stands for every role in a grant.
	Public types.OID = 0
	// FirstRole is the superuser that every server starts with, and that cannot stop being one.
	FirstRole     types.OID = 10
	Monitor       types.OID = 3373
	ReadAllStats  types.OID = 3375
	SignalBackend types.OID = 4200
	// DatabaseOwner has one member: the owner of the current database.
	DatabaseOwner types.OID = 6171
	ReadAllData   types.OID = 6181
	WriteAllData  types.OID = 6182
)

// monitorMembership is the OID of the grant of pg_read_all_stats to pg_monitor.
const monitorMembership types.OID = 10227

// Role is a user or a group. All databases share it.
type Role struct {
	Header
	Superuser, Inherit, CreateRole, CreateDB, Login, Replication, BypassRLS bool `json:",omitempty"`
	// ConnectionLimit is -1 if there is none.
	ConnectionLimit int32
	// Password is a SCRAM verifier, or empty. It stops working at the timestamp ValidUntil.
	Password   string `json:",omitempty"`
	ValidUntil *int64 `json:",omitempty"`

	MemberOf []Membership `json:",omitempty"`
	Settings []Setting    `json:",omitempty"`
	Defaults []DefaultACL `json:",omitempty"`
}

// Class implements Object.
func (*Role) Class() Class { return ClassRole }

// Membership is one grant of a role to another.
type Membership struct {
	OID, Role, Grantor types.OID
	// Admin lets the member grant the role, Inherit gives it the role's privileges, and Set lets it become the role.
	Admin, Inherit, Set bool `json:",omitempty"`
}

// Setting is a value that sessions start with, in one database or, if that is 0, in all.
type Setting struct {
	Database    types.OID `json:",omitempty"`
	Name, Value string
}

// DefaultACL has the privileges on a role's new objects of one kind. That of a database replaces
// the built-in ones, and that of a schema adds to them. It is void once its scope has been dropped.
type DefaultACL struct {
	OID, Scope types.OID
	Kind       ACLKind
	ACL        ACL
}

// BuiltInRoles lists the roles of a new server.
func BuiltInRoles(superuser string) []*Role {
	group := func(oid types.OID, name string) *Role {
		return &Role{Header: Header{OID: oid, Name: name}, Inherit: true, ConnectionLimit: -1}
	}
	first := group(FirstRole, superuser)
	first.Superuser = true
	first.CreateRole = true
	first.CreateDB = true
	first.Login = true
	first.Replication = true
	first.BypassRLS = true
	monitor := group(Monitor, "pg_monitor")
	monitor.MemberOf = []Membership{{OID: monitorMembership, Role: ReadAllStats, Grantor: FirstRole, Inherit: true, Set: true}}
	return []*Role{
		first, monitor, group(ReadAllStats, "pg_read_all_stats"), group(SignalBackend, "pg_signal_backend"),
		group(DatabaseOwner, "pg_database_owner"), group(ReadAllData, "pg_read_all_data"), group(WriteAllData, "pg_write_all_data"),
	}
}

// Roles lists the roles, oldest first.
func (c *Catalog) Roles() []*Role { return Referrers[*Role](c, 0) }

// RoleNamed finds a role.
func (c *Catalog) RoleNamed(name string) (*Role, error) {
	if role := Find[*Role](c, 0, name); role != nil {
		return role, nil
	}
	return nil, pgerr.New(pgerr.UndefinedObject, `role "%s" does not exist`, name)
}

// RoleName names a role, even one that is gone.
func (c *Catalog) RoleName(oid types.OID) string {
	if role := Get[*Role](c, oid); role != nil {
		return role.Name
	}
	return fmt.Sprintf("unknown (OID=%d)", oid)
}

// As returns the resolver with another role's rights.
func (r Resolver) As(role types.OID) Resolver {
	r.Role = role
	return r
}

// Attributes returns the resolver's role. One that has been dropped may do nothing.
func (r Resolver) Attributes() *Role {
	if role := Get[*Role](r.Catalog, r.Role); role != nil {
		return role
	}
	return &Role{}
}

// IsSuperuser reports whether every check is waived.
func (r Resolver) IsSuperuser() bool {
	return r.Role == 0 || r.Role == FirstRole || r.Attributes().Superuser
}

// reach lists the role, and those that it is a member of through grants that follow accepts.
func (r Resolver) reach(roles []types.OID, follow func(Membership) bool) []types.OID {
	roles = append(roles, r.Role)
	database := r.Object(r.Database)
	for i := 0; i < len(roles); i++ {
		for _, m := range r.As(roles[i]).Attributes().MemberOf {
			if follow(m) && !slices.Contains(roles, m.Role) {
				roles = append(roles, m.Role)
			}
		}
		if database != nil && r.OwnerOf(database) == roles[i] && !slices.Contains(roles, DatabaseOwner) {
			roles = append(roles, DatabaseOwner)
		}
	}
	return roles
}

func inherits(m Membership) bool { return m.Inherit }

// Inherited lists the role, and then those whose privileges it has.
func (r Resolver) Inherited() []types.OID { return r.reach(nil, inherits) }

// Groups lists the role, and then all that it is a member of in any way.
func (r Resolver) Groups() []types.OID { return r.reach(nil, func(Membership) bool { return true }) }

// Inherits reports whether the role has another's privileges.
func (r Resolver) Inherits(role types.OID) bool {
	return r.IsSuperuser() || slices.Contains(r.Inherited(), role)
}

// CanBecome reports whether SET ROLE would be allowed.
func (r Resolver) CanBecome(role types.OID) bool {
	return r.IsSuperuser() || slices.Contains(r.reach(nil, func(m Membership) bool { return m.Set }), role)
}

// Administrator returns the role in whose name this one may grant another, or 0 if it may not.
func (r Resolver) Administrator(role types.OID) types.OID {
	if r.IsSuperuser() {
		return FirstRole
	}
	for _, own := range r.Inherited() {
		if slices.ContainsFunc(r.As(own).Attributes().MemberOf, func(m Membership) bool { return m.Role == role && m.Admin }) {
			return own
		}
	}
	return 0
}
