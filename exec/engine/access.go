package engine

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/hba"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/scram"
)

// The files in the data directory that say who may log in. Neither need exist.
const (
	accessFile = "pg_hba.conf"
	// PasswordFile has the superuser's password, if the server made it up.
	PasswordFile = "superuser.password"
)

// ReadAccessRules returns nil if a data directory has no pg_hba.conf.
func ReadAccessRules(dir string) (hba.Rules, error) {
	path := filepath.Join(dir, accessFile)
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) { // a link to nothing is an error
		return nil, nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, pgerr.New(pgerr.ConfigFileError, "could not read the access rules: %v", err)
	}
	return hba.Parse(path, string(text))
}

// AccessRules returns pg_hba.conf as it was last read, or nil if there was none.
func (e *Engine) AccessRules() hba.Rules { return *e.accessRules.Load() }

// Role returns the role of a name, as it was last committed, or nil.
func (e *Engine) Role(name string) *catalog.Role {
	return catalog.Find[*catalog.Role](e.committed.Load().Catalog, 0, name)
}

// FirstRole returns the superuser that the server started with.
func (e *Engine) FirstRole() *catalog.Role {
	return catalog.Get[*catalog.Role](e.committed.Load().Catalog, catalog.FirstRole)
}

// Groups names a role, if it exists, and all that it is a member of.
func (e *Engine) Groups(name string) (groups []string) {
	c := e.committed.Load().Catalog
	if role := catalog.Find[*catalog.Role](c, 0, name); role != nil {
		for _, group := range (catalog.Resolver{Catalog: c, Role: role.OID}).Groups() {
			groups = append(groups, c.RoleName(group))
		}
	}
	return groups
}

// SetFirstPassword gives the first role a password, before any client has connected.
func (e *Engine) SetFirstPassword(password string) error {
	s := e.newSession(nil)
	return s.guard("", func() error {
		s.begin()
		s.putFirstPassword(password)
		return s.commit()
	})
}

func (s *Session) putFirstPassword(password string) {
	first := *s.engine.FirstRole()
	first.Password = scram.NewVerifier(password).String()
	s.Put(&first)
}
