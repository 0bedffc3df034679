package depend

import (
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/extension"
	"github.com/tributarydb/tributary/sql/types"
)

// memberUsers finds what uses an extension's functions and types. Their OIDs are the same in other databases.
func (s *search) memberUsers(installed *catalog.Extension) {
	e := extension.Named(installed.Name)
	if e == nil {
		return
	}
	for _, user := range catalog.Referrers[catalog.Object](s.catalog, e.OID) {
		if view, ok := user.(*catalog.Table); ok && view.Extension == installed.OID {
			continue
		} else if s.catalog.Holds(installed.Scope, user) {
			// A user's routine is what is called in the same way.
			s.referrer(user, &catalog.Routine{Header: catalog.Header{OID: e.OID}})
		}
	}
	for _, t := range types.OfExtension(e.Name) {
		for _, user := range catalog.Referrers[catalog.Object](s.catalog, t.OID) {
			if s.catalog.Holds(installed.Scope, user) {
				s.typeUser(user, typeSet{t.OID})
			}
		}
	}
}
