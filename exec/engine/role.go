package engine

import (
	"strings"

	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/sql/types"
)

// namedRole is a role's name in one version of the catalog.
type namedRole struct {
	relations *binder.Relations
	role      types.OID
	name      string
}

// userName names the current user. Each statement asks, so the last answer is kept.
func (s *Session) userName(relations *binder.Relations) string {
	if role := s.role(); s.named.relations != relations || s.named.role != role {
		s.named = namedRole{relations, role, relations.Catalog.RoleName(role)}
	}
	return s.named.name
}

// runAs makes a role the current user, as a SECURITY DEFINER routine does, until restore is called.
func (s *Session) runAs(role types.OID) (restore func()) {
	before := s.definer
	s.definer = role
	return func() { s.definer = before }
}

func errDenied(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InsufficientPrivilege, format, args...)
}

func isIdentity(setting string) bool {
	return strings.EqualFold(setting, "role") || strings.EqualFold(setting, "session_authorization")
}

// identityChange checks a new value for role or session_authorization, and returns what it does to the settings.
func (s *Session) identityChange(setting, name string) (func(*settings.Values) (*settings.Values, error), error) {
	names, ofSession := s.Names(), !strings.EqualFold(setting, "role")
	role, err := names.RoleNamed(name)
	switch {
	case s.definer != 0:
		return nil, errDenied(`cannot set parameter "%s" within security-definer function`, strings.ToLower(setting))
	case name == "none" && !ofSession:
		role = nil
	case err != nil:
		return nil, pgerr.New(pgerr.InvalidParameterValue, `role "%s" does not exist`, name)
	case ofSession && role.OID != s.login && !names.As(s.login).IsSuperuser():
		return nil, errDenied(`permission denied to set session authorization "%s"`, name)
	case !ofSession && !names.As(s.values.SessionUser).CanBecome(role.OID):
		return nil, errDenied(`permission denied to set role "%s"`, name)
	}
	return func(v *settings.Values) (*settings.Values, error) {
		if ofSession {
			return withIdentity(v, role, nil), nil
		}
		user := *names.As(v.SessionUser).Attributes()
		user.OID = v.SessionUser // even if it has been dropped
		return withIdentity(v, &user, role), nil
	}, nil
}

// withIdentity returns settings with a session user, and the role that it has taken or nil.
func withIdentity(v *settings.Values, user, taken *catalog.Role) *settings.Values {
	changed := *v
	changed.Identity = settings.Identity{
		SessionUser:          user.OID,
		SessionAuthorization: user.Name,
		RoleName:             "none",
		Superuser:            user.Superuser,
	}
	if taken != nil {
		changed.Role, changed.RoleName, changed.Superuser = taken.OID, taken.Name, taken.Superuser
	}
	return &changed
}

func (s *Session) setIdentity(setting, name string, local bool) error {
	change, err := s.identityChange(setting, name)
	if err != nil {
		return err
	}
	return s.configure(setting, local, change)
}

func (s *Session) resetIdentity(setting string, local bool) error {
	switch {
	case !strings.EqualFold(setting, "role"):
		return s.setIdentity(setting, s.Names().RoleName(s.login), local)
	case s.values.SessionUser != s.resetValues.SessionUser:
		return s.setIdentity(setting, "none", local)
	}
	return s.setIdentity(setting, s.resetValues.RoleName, local)
}

// discreet leaves out of a constraint's error the values of a row that the current user may not read.
func (s *Session) discreet(err error) error {
	failure := pgerr.From(err)
	if failure.Table == "" || failure.Detail == "" || !strings.HasPrefix(string(failure.Code), "23") {
		return err
	}
	names := s.Names()
	table := names.Lookup(catalog.Relations, catalog.QualifiedName{Schema: failure.Schema, Name: failure.Table})
	readable := table == nil
	if table != nil {
		for _, t := range names.Lineage(table.Head().OID) {
			if names.SubjectToPolicies(t) {
				readable = false
				break
			}
			readable = readable || names.Check(t, catalog.Select) == nil
		}
	}
	if readable {
		return err
	}
	hidden := *failure
	hidden.Detail = ""
	if i := strings.LastIndex(failure.Detail, ") is "); i >= 0 && failure.Code == pgerr.ForeignKeyViolation {
		hidden.Detail = "Key" + failure.Detail[i+1:]
	}
	return &hidden
}
