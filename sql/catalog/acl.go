package catalog

import (
	"iter"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/sql/types"
)

// Privileges is a set of privileges. The bits are stored.
type Privileges uint16

// The privileges, in the order of their letters.
const (
	Insert Privileges = 1 << iota
	Select
	Update
	Delete
	Truncate
	References
	MakeTrigger
	Execute
	Usage
	Create
	MakeTemporary
	Connect
	SetParameter
	AlterSystem
)

// ColumnPrivileges are those that can be granted on a column.
const ColumnPrivileges = Insert | Select | Update | References

const privilegeLetters = "arwdDxtXUCTcsA"

var privilegeWords = strings.Split("INSERT,SELECT,UPDATE,DELETE,TRUNCATE,REFERENCES,TRIGGER,EXECUTE,USAGE,CREATE,TEMPORARY,CONNECT,SET,ALTER SYSTEM", ",")

// PrivilegeNamed reads a privilege's keyword, or returns 0.
func PrivilegeNamed(word string) Privileges {
	if word = strings.ToUpper(word); word == "TEMP" {
		return MakeTemporary
	}
	return privilegeAt(slices.Index(privilegeWords, word))
}

// PrivilegeLettered reads a privilege's letter, or returns 0.
func PrivilegeLettered(letter rune) Privileges {
	return privilegeAt(strings.IndexRune(privilegeLetters, letter))
}

func privilegeAt(i int) Privileges {
	if i < 0 {
		return 0
	}
	return 1 << i
}

func (p Privileges) positions() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range privilegeWords {
			if p&(1<<i) != 0 && !yield(i) {
				return
			}
		}
	}
}

// String is the keyword of the first privilege in the set.
func (p Privileges) String() string {
	for i := range p.positions() {
		return privilegeWords[i]
	}
	return ""
}

// Grant is what one role has given another. Options are those of the privileges that it may pass on.
type Grant struct {
	Grantee, Grantor    types.OID
	Privileges, Options Privileges
}

// Letters spells the privileges as an aclitem does.
func (g Grant) Letters() string {
	var letters []byte
	for i := range g.Privileges.positions() {
		letters = append(letters, privilegeLetters[i])
		if g.Options&(1<<i) != 0 {
			letters = append(letters, '*')
		}
	}
	return string(letters)
}

// ACL lists the grants on an object. It is immutable, and has at most one for each grantee and grantor.
type ACL []Grant

// With returns the list with a grant added.
func (acl ACL) With(g Grant) ACL {
	acl = append(ACL{}, acl...)
	if i := slices.IndexFunc(acl, g.sameParties); i >= 0 {
		acl[i].Privileges, acl[i].Options = acl[i].Privileges|g.Privileges, acl[i].Options|g.Options
	} else if g.Privileges != 0 {
		acl = append(acl, g)
	}
	return acl
}

// Without returns the list with a grant's privileges and options taken away.
func (acl ACL) Without(g Grant) ACL {
	acl = append(ACL{}, acl...)
	if i := slices.IndexFunc(acl, g.sameParties); i >= 0 {
		acl[i].Privileges, acl[i].Options = acl[i].Privileges&^g.Privileges, acl[i].Options&^(g.Options|g.Privileges)
	}
	return slices.DeleteFunc(acl, func(g Grant) bool { return g.Privileges == 0 })
}

func (g Grant) sameParties(other Grant) bool {
	return g.Grantee == other.Grantee && g.Grantor == other.Grantor
}

// Reassigned returns the list with one role in place of another.
func (acl ACL) Reassigned(from, to types.OID) ACL {
	if acl == nil {
		return nil
	}
	changed := ACL{}
	for _, g := range acl {
		for _, party := range []*types.OID{&g.Grantee, &g.Grantor} {
			if *party == from {
				*party = to
			}
		}
		changed = changed.With(g)
	}
	return changed
}

// Mentions reports whether a role has given or been given anything.
func (acl ACL) Mentions(role types.OID) bool {
	return slices.ContainsFunc(acl, func(g Grant) bool { return g.Grantee == role || g.Grantor == role })
}

// HeldBy sums up what has been granted to some roles, or to all.
func (acl ACL) HeldBy(roles ...types.OID) (held Grant) {
	for _, g := range acl {
		if g.Grantee == Public || slices.Contains(roles, g.Grantee) {
			held.Privileges, held.Options = held.Privileges|g.Privileges, held.Options|g.Options
		}
	}
	return held
}

// ACLKind is a kind of object that has privileges, under acldefault's letters.
type ACLKind byte

// The kinds.
const (
	OnTable    ACLKind = 'r'
	OnSequence ACLKind = 's'
	OnDatabase ACLKind = 'd'
	OnSchema   ACLKind = 'n'
	OnServer   ACLKind = 'S'
	OnWrapper  ACLKind = 'F'
	OnType     ACLKind = 'T'
	OnRoutine  ACLKind = 'f'

	OnLargeObject ACLKind = 'L'
)

// aclKinds has all the privileges of each kind, which its owner starts with, and those that everyone does.
var aclKinds = map[ACLKind]struct{ all, public Privileges }{
	OnTable: {all: ColumnPrivileges | Delete | Truncate | MakeTrigger}, OnSequence: {all: Select | Update | Usage},
	OnDatabase: {Create | MakeTemporary | Connect, MakeTemporary | Connect}, OnSchema: {all: Usage | Create},
	OnServer: {all: Usage}, OnWrapper: {all: Usage}, OnType: {Usage, Usage}, OnRoutine: {Execute, Execute},
	'c': {}, 'l': {Usage, Usage}, OnLargeObject: {all: Select | Update}, 'p': {all: SetParameter | AlterSystem}, 't': {all: Create},
}

// All returns the privileges that the kind has.
func (k ACLKind) All() Privileges { return aclKinds[k].all }

// Initial returns the grants on an object that no GRANT or REVOKE has touched. It is nil for an unknown kind.
func (k ACLKind) Initial(owner types.OID) ACL {
	kind, known := aclKinds[k]
	if !known {
		return nil
	}
	return ACL{}.With(Grant{Grantee: Public, Grantor: owner, Privileges: kind.public}).
		With(Grant{Grantee: owner, Grantor: owner, Privileges: kind.all})
}
